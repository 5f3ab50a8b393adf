// Package openapi reads the GET operations of an OpenAPI 3 or Swagger 2 document, in JSON or YAML.
//
// It reads nothing but the bytes that it is given: a $ref to another file or an address stays unresolved.
package openapi
