// Package fedquery answers one SPARQL query over many sources: SPARQL endpoints, TPF servers, web APIs and others.
//
// [Open] reads a federation description and gives an [Engine], which is safe for concurrent use. [Engine.Query] plans
// a query, and its [Result] streams the answer.
//
//	engine, err := fedquery.Open(fedquery.Options{Descriptions: []string{"federation.ttl"}})
//	result, err := engine.Query(ctx, text)
//	for row, err := range result.Rows() { … }
//
// An answer is right or says that it is not: a stream that ends without an error is complete.
//
// This package is part of the stable API. Its structs may gain fields, so write their literals with field names.
package fedquery
