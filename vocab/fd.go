package vocab

// FD is the namespace of HeFQUIN's federation description vocabulary.
const FD = "http://w3id.org/hefquin/feddesc#"

// The classes of fd:.
const (
	FDFederationMember          = FD + "FederationMember"
	FDRDFBasedFederationMember  = FD + "RDFBasedFederationMember"
	FDWrappedFederationMember   = FD + "WrappedFederationMember"
	FDInterfaceClass            = FD + "Interface"
	FDFixedEndpointInterface    = FD + "FixedEndpointInterface"
	FDTemplateBasedInterface    = FD + "TemplateBasedInterface"
	FDFragmentInterface         = FD + "FragmentInterface"
	FDWrapperClass              = FD + "Wrapper"
	FDDataRetrievalProtocol     = FD + "DataRetrievalProtocol"
	FDLPGToRDFConfiguration     = FD + "LPGToRDFConfiguration"
	FDGraphQLToRDFConfiguration = FD + "GraphQLToRDFConfiguration"
	FDTokenBasedSecurityScheme  = FD + "TokenBasedSecurityScheme"
)

// The protocols of fd:.
const (
	FDSPARQLProtocol        = FD + "SPARQLProtocol"
	FDTPFProtocol           = FD + "TPFProtocol"
	FDBrTPFProtocol         = FD + "brTPFProtocol"
	FDGenericWebAPIProtocol = FD + "GenericWebAPIProtocol"
	FDBoltProtocol          = FD + "BoltProtocol"
	FDGraphQLProtocol       = FD + "GraphQLProtocol"
)

// The properties of fd:. The last three are older names of the three before them.
const (
	FDServiceURI             = FD + "serviceURI"
	FDInterface              = FD + "interface"
	FDSupportedProtocol      = FD + "supportedProtocol"
	FDEndpointAddress        = FD + "endpointAddress"
	FDExampleFragmentAddress = FD + "exampleFragmentAddress"
	FDURITemplate            = FD + "uriTemplate"
	FDParamType              = FD + "paramType"
	FDVocabularyMappingsFile = FD + "vocabularyMappingsFile"
	FDWrapper                = FD + "wrapper"
	FDRMLTriplesMaps         = FD + "rmlTriplesMaps"
	FDMappingConfiguration   = FD + "mappingConfiguration"
	FDParallelRequestLimit   = FD + "parallelRequestLimit"
	FDEnvarForUsername       = FD + "envarForUsername"
	FDEnvarForPassword       = FD + "envarForPassword"
	FDEnvarForToken          = FD + "envarForToken"
	FDUsernameEnv            = FD + "usernameEnv"
	FDPasswordEnv            = FD + "passwordEnv"
	FDTokenEnv               = FD + "tokenEnv"
)

// FDTerms returns every term of fd:.
func FDTerms() []string {
	return []string{
		FDFederationMember, FDRDFBasedFederationMember, FDWrappedFederationMember, FDInterfaceClass,
		FDFixedEndpointInterface, FDTemplateBasedInterface, FDFragmentInterface, FDWrapperClass,
		FDDataRetrievalProtocol, FDLPGToRDFConfiguration, FDGraphQLToRDFConfiguration, FDTokenBasedSecurityScheme,
		FDSPARQLProtocol, FDTPFProtocol, FDBrTPFProtocol, FDGenericWebAPIProtocol, FDBoltProtocol, FDGraphQLProtocol,
		FDServiceURI, FDInterface, FDSupportedProtocol, FDEndpointAddress, FDExampleFragmentAddress, FDURITemplate,
		FDParamType, FDVocabularyMappingsFile, FDWrapper, FDRMLTriplesMaps, FDMappingConfiguration,
		FDParallelRequestLimit, FDEnvarForUsername, FDEnvarForPassword, FDEnvarForToken,
		FDUsernameEnv, FDPasswordEnv, FDTokenEnv,
	}
}
