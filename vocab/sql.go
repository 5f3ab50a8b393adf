package vocab

// Terms for databases and for mappings in files of their own. fq.ttl says what each means.
const (
	FQSQLProtocol = FQ + "SQLProtocol"
	FQBaseIRI     = FQ + "baseIRI"
	FQMappingFile = FQ + "mappingFile"
)
