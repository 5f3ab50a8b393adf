package vocab

// Terms for the RDF view of a GraphQL API. fq.ttl says what each means.
const (
	FQClassPrefix    = FQ + "classPrefix"
	FQPropertyPrefix = FQ + "propertyPrefix"
	FQInstancePrefix = FQ + "instancePrefix"
	FQSchemaFile     = FQ + "schemaFile"
	FQCompleteField  = FQ + "completeField"
	FQPageSize       = FQ + "pageSize"
	FQTypedScalars   = FQ + "typedScalars"
	FQScalar         = FQ + "scalar"
	FQDatatype       = FQ + "datatype"
	FQArgument       = FQ + "argument"
	FQSorts          = FQ + "sorts"
	FQAscending      = FQ + "ascending"
	FQDescending     = FQ + "descending"
)
