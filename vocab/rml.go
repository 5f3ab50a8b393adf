package vocab

// The namespaces of RML mappings. Their terms are read by local name, which the three editions mostly share.
const (
	RML = "http://w3id.org/rml/"
	// R2RML, LegacyRML and QL are what mappings used before RML-Core.
	R2RML     = "http://www.w3.org/ns/r2rml#"
	LegacyRML = "http://semweb.mmlab.be/ns/rml#"
	QL        = "http://semweb.mmlab.be/ns/ql#"
	// FNML has the terms for functions from before RML-FNML.
	FNML = "http://semweb.mmlab.be/ns/fnml#"
	// CSVW describes the dialect of a CSV source.
	CSVW = "http://www.w3.org/ns/csvw#"
)

// Terms for the logical sources of RML mappings. fq.ttl says what each means.
const (
	FQParquet   = FQ + "Parquet"
	FQXLSX      = FQ + "XLSX"
	FQSheet     = FQ + "sheet"
	FQDelimiter = FQ + "delimiter"
	FQHeaderRow = FQ + "headerRow"
)

// Terms for the term maps of RML mappings.
const (
	FQExpression = FQ + "expression"
	FQVariable   = FQ + "variable"
)
