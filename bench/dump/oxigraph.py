"""Loads a dump into Oxigraph's in-memory store, and answers each line of input with a line of JSON results."""

import sys

from pyoxigraph import QueryResultsFormat, Store


def main(path: str) -> None:
    store = Store()
    store.bulk_load(path=path)
    for query in sys.stdin:
        print(store.query(query).serialize(format=QueryResultsFormat.JSON).decode(), flush=True)


main(sys.argv[1])
