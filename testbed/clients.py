"""Reads from fedquery with Python's libraries. Each mode prints JSON; clients_test.go judges it."""

import base64
import json
import sys
from collections.abc import Callable
from typing import Any


def through_sparqlwrapper(endpoint: str, query: str) -> dict[str, Any]:
    """Returns the answer, as SPARQL JSON, by each way of asking and each format that keeps terms."""
    import io

    from rdflib.query import Result
    from SPARQLWrapper import GET, JSON, POST, POSTDIRECTLY, URLENCODED, XML, SPARQLWrapper

    answers = {}
    for method, body in [(GET, URLENCODED), (POST, URLENCODED), (POST, POSTDIRECTLY)]:
        for kind in [JSON, XML]:
            client = SPARQLWrapper(endpoint, returnFormat=kind)
            client.setMethod(method)
            client.setRequestMethod(body)
            client.setQuery(query)
            answer = client.queryAndConvert()
            if kind == XML:
                answer = json.loads(Result.parse(io.StringIO(answer.toxml()), format="xml").serialize(format="json"))
            answers[f"{method} {body} {kind}"] = answer
    return answers


def through_rdflib(endpoint: str, query: str) -> dict[str, Any]:
    from rdflib.plugins.stores.sparqlstore import SPARQLStore

    return {
        f"{method} {kind}": json.loads(SPARQLStore(endpoint, method=method, returnFormat=kind).query(query).serialize(format="json"))
        for method in ["GET", "POST", "POST_FORM"]
        for kind in ["xml", "json"]
    }


def graphs(endpoint: str, query: str) -> dict[str, Any]:
    """Returns the triples of a CONSTRUCT query in each syntax, as the rows of ?s ?p ?o."""
    from rdflib import Graph
    from SPARQLWrapper import JSONLD, RDFXML, TURTLE, SPARQLWrapper

    answers = {}
    for kind in [RDFXML, TURTLE, JSONLD]:
        client = SPARQLWrapper(endpoint, returnFormat=kind)
        client.setQuery(query)
        answer = client.queryAndConvert()
        graph = Graph().parse(data=answer, format="turtle") if kind == TURTLE else answer
        answers[kind] = json.loads(graph.query("SELECT ?s ?p ?o { ?s ?p ?o }").serialize(format="json"))
    return answers


def failures(endpoint: str, query: str) -> dict[str, str]:
    """Returns the name of the exception that each format raises."""
    from SPARQLWrapper import CSV, JSON, TSV, XML, SPARQLWrapper

    raised = {}
    for kind in [JSON, XML, CSV, TSV]:
        client = SPARQLWrapper(endpoint, returnFormat=kind)
        client.setQuery(query)
        try:
            client.queryAndConvert()
            raised[kind] = "nothing"
        except Exception as error:
            raised[kind] = type(error).__name__
    return raised


def metrics(_: str, text: str) -> dict[str, float]:
    from prometheus_client.parser import text_string_to_metric_families

    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return {" ".join([sample.name, *sample.labels.values()]): sample.value for sample in samples}


def spans(_: str, text: str) -> list[dict[str, Any]]:
    """Reads an export by OpenTelemetry's own schema, which refuses unknown fields and wrong types."""
    from google.protobuf.json_format import Parse
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
    from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

    # OTLP writes ids in hexadecimal where protobuf expects Base64, so encoding them again gives the text back.
    return [
        {
            "name": span.name,
            "kind": Span.SpanKind.Name(span.kind),
            "status": Status.StatusCode.Name(span.status.code),
            "id": base64.b64encode(span.span_id).decode(),
            "parent": base64.b64encode(span.parent_span_id).decode(),
            "nanoseconds": span.end_time_unix_nano - span.start_time_unix_nano,
        }
        for resource in Parse(text, ExportTraceServiceRequest()).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]


modes: list[Callable[[str, str], Any]] = [through_sparqlwrapper, through_rdflib, graphs, failures, metrics, spans]
mode = next(mode for mode in modes if mode.__name__ == sys.argv[1])
json.dump(mode(sys.argv[2], sys.stdin.read()), sys.stdout)
