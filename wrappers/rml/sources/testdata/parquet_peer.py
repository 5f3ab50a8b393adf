"""Writes Parquet files with PyArrow and DuckDB, and prints what those read in a file.

    parquet_peer.py samples DIR    the small files beside this script
    parquet_peer.py variants DIR   seeded tables in every encoding, codec and page version
    parquet_peer.py read FILE...   a line of JSON for each: by column, the lexical forms in each row
"""

import json
import math
import random
import struct
import sys
import uuid
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from decimal import Context, Decimal
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
EXACT = Context(prec=100)


def double(value: float, single: bool) -> str:
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "INF" if value > 0 else "-INF"
    text = pa.scalar(value, pa.float32()).cast(pa.string()).as_py() if single else repr(value)
    number = Decimal(text).normalize(EXACT)
    sign, digits, _ = number.as_tuple()
    fraction = "".join(map(str, digits[1:])) or "0"
    return f"{'-' * sign}{digits[0]}.{fraction}E{number.adjusted()}"


def day(days: int) -> str:
    cycles, days = divmod(days, 146097)  # The calendar repeats after 400 years, and Python's ends in 9999.
    found = date(1970, 1, 1) + timedelta(days)
    year = found.year + 400 * cycles
    return f"{'-' * (year < 0)}{abs(year):04}-{found:%m-%d}"


def clock(ticks: int, unit: str) -> str:
    seconds, rest = divmod(ticks, PER_SECOND[unit])
    fraction = f".{rest * 10**9 // PER_SECOND[unit]:09}".rstrip("0").rstrip(".")
    return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"


def lexical(cell: pa.Scalar) -> str:
    kind = cell.type
    if pa.types.is_timestamp(kind):
        days, ticks = divmod(cell.value, 86400 * PER_SECOND[kind.unit])
        return f"{day(days)}T{clock(ticks, kind.unit)}{'Z' if kind.tz else ''}"
    if pa.types.is_date32(kind):
        return day(cell.value)
    if pa.types.is_time(kind):
        return clock(cell.value, kind.unit)
    value = cell.as_py()
    if pa.types.is_floating(kind):
        return double(float(value), kind.bit_width < 64)
    if isinstance(value, Decimal):
        return f"{value.normalize(EXACT):f}"
    if isinstance(value, bytes):
        return value.hex().upper()
    return str(value).lower() if isinstance(value, bool) else str(value)


def leaves(name: str, kind: pa.DataType, cells: list[pa.Scalar]) -> Iterator[tuple[str, list[str]]]:
    cells = [cell for cell in cells if cell.is_valid]
    if pa.types.is_map(kind):
        yield from leaves(name + ".key", kind.key_type, [pair[0] for cell in cells for pair in cell.values])
        yield from leaves(name + ".value", kind.item_type, [pair[1] for cell in cells for pair in cell.values])
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind):
        yield from leaves(name, kind.value_type, [element for cell in cells for element in cell.values])
    elif pa.types.is_struct(kind):
        for i, field in enumerate(kind):
            yield from leaves(f"{name}.{field.name}", field.type, [cell[i] for cell in cells])
    else:
        yield name, [lexical(cell) for cell in cells]


def read(path: str) -> dict[str, list[list[str]]]:
    # PyArrow cannot read DuckDB's differences of 32-bit integers where they overflow. The two files hold one table.
    path = path.replace("duckdb-v2", "duckdb-v1")
    from_spark = Path(path).name == "int96_from_spark.parquet"  # In nanoseconds, its years overflow.
    table = pq.ParquetFile(path, coerce_int96_timestamp_unit="us" if from_spark else None).read()
    columns: dict[str, list[list[str]]] = {}
    for field, column in zip(table.schema, table.columns):
        for cell in column:
            for name, values in leaves(field.name, field.type, [cell]):
                columns.setdefault(name, []).append(values)
    if from_spark:
        # The file's notes say that Spark was given 290000-12-31T01:00:00+02:00. PyArrow misreads it; DuckDB refuses it.
        columns["a"][5] = ["290000-12-30T23:00:00"]
    return columns


def generated(rows: int) -> pa.Table:
    rng = random.Random(1)

    def some(make: Callable[[], Any], count: int = rows) -> list[Any]:
        return [None if rng.random() < 0.1 else make() for _ in range(count)]

    def integer(bits: int) -> int:
        return rng.getrandbits(rng.randint(1, bits - 1)) * rng.choice([-1, 1])

    def word() -> str:
        return "".join(rng.choices("abé€𝄞", k=rng.randint(0, 6)))

    def bit_pattern(code: str) -> float:
        return float(struct.unpack(code, rng.randbytes(struct.calcsize(code)))[0])

    def decimals(digits: int, scale: int) -> pa.Array:
        values = some(lambda: Decimal(integer(3 * digits)).scaleb(-scale, EXACT))
        return pa.array(values, pa.decimal128(digits, scale))

    def item() -> dict[str, Any]:
        return {"sku": word(), "sizes": some(lambda: integer(16), rng.randint(0, 3))}

    table = pa.table({
        "id": pa.array(range(rows)),
        "truth": pa.array(some(lambda: rng.random() < 0.5)),
        "int32": pa.array(some(lambda: integer(32)), pa.int32()),
        "int64": pa.array(some(lambda: integer(64)), pa.int64()),
        "uint32": pa.array(some(lambda: rng.getrandbits(32)), pa.uint32()),
        "uint64": pa.array(some(lambda: rng.getrandbits(64)), pa.uint64()),
        "float": pa.array(some(lambda: bit_pattern("f")), pa.float32()),
        "double": pa.array(some(lambda: bit_pattern("d"))),
        "amount": pa.array(some(lambda: integer(56) / 100)),
        "small": decimals(9, 2),
        "wide": decimals(38, 10),
        "date": pa.array(some(lambda: integer(23)), pa.date32()),
        "time": pa.array(some(lambda: rng.randrange(86400 * 10**6)), pa.time64("us")),
        "local": pa.array(some(lambda: integer(64)), pa.timestamp("ns")),
        "instant": pa.array(some(lambda: integer(50)), pa.timestamp("ms", "UTC")),
        "text": pa.array(some(word)),
        "bytes": pa.array(some(lambda: rng.randbytes(3)), pa.binary(3)),
        "items": pa.array(some(lambda: some(item, rng.randint(0, 3)))),
    })
    return table.cast(table.schema.set(0, pa.field("id", pa.int64(), nullable=False)))


def encodings(integers: str, floats: str, text: str, fixed: str) -> dict[str, Any]:
    names = "id int32 int64 uint32 uint64 date time local instant items.list.element.sizes.list.element"
    by_column = dict.fromkeys(names.split(), integers)
    by_column |= {"float": floats, "double": floats, "text": text, "bytes": fixed, "wide": fixed, "truth": "RLE"}
    return {"use_dictionary": False, "column_encoding": by_column}


DELTA = encodings("DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT", "DELTA_BYTE_ARRAY", "DELTA_BYTE_ARRAY")
SPLIT = encodings("BYTE_STREAM_SPLIT", "PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "BYTE_STREAM_SPLIT")


def variants(folder: Path) -> None:
    table = generated(2500)
    options: dict[str, dict[str, Any]] = {
        "snappy": {"write_page_checksum": True},
        "none": {"use_dictionary": False, "store_decimal_as_integer": True},
        "gzip": {"dictionary_pagesize_limit": 500},
        "brotli": DELTA,
        "zstd": SPLIT,
        "lz4": {"use_compliant_nested_type": False},
    }
    for codec, own in options.items():
        for version in "1.0", "2.0":
            pq.write_table(table, folder / f"{codec}-{version}.parquet", compression=codec, data_page_version=version,
                           row_group_size=2100, data_page_size=3000, write_batch_size=100, **own)
    for version in "v1", "v2":
        duckdb.execute(f"COPY (FROM '{folder}/none-1.0.parquet') TO '{folder}/duckdb-{version}.parquet' "
                       f"(PARQUET_VERSION {version})")


def samples(folder: Path) -> None:
    table = generated(24)
    pq.write_table(table, folder / "groups.parquet", row_group_size=6, store_schema=False, write_page_checksum=True)
    pq.write_table(table, folder / "delta.parquet", compression="brotli", data_page_version="2.0", store_schema=False,
                   write_statistics=False, **DELTA)
    half = pa.array([1.5, -65504.0], pa.float32()).cast(pa.float16())
    keys = pa.array([uuid.UUID(int=255).bytes, None], pa.uuid())
    pq.write_table(pa.table({"half": half, "uuid": keys}), folder / "rare.parquet", store_schema=False)
    duckdb.execute(f"""COPY (SELECT 7 AS Id, 'Köln' AS name, 12.50::DECIMAL(9, 2) AS price, 0.1::FLOAT AS share,
        true AS open, DATE '2026-01-31' AS day, TIME '08:30:00.25' AS opens, TIMESTAMP '2026-01-31 08:30' AS local,
        TIMESTAMPTZ '2026-01-31 08:30+01' AS instant, INTERVAL '14 months 3 days 1.5 seconds' AS term,
        'hi'::BLOB AS bytes, NULL::INT AS nothing, {{'city': 'Bonn', 'zip': 53111}} AS address, ['a', NULL, 'b'] AS tags,
        MAP {{'k': 1}} AS counts) TO '{folder}/duckdb.parquet'""")


if __name__ == "__main__":
    if sys.argv[1] == "read":
        for file in sys.argv[2:]:
            print(json.dumps(read(file)))
    else:
        {"samples": samples, "variants": variants}[sys.argv[1]](Path(sys.argv[2]))
