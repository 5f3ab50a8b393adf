package vocab

// Namespaces of other vocabularies.
const (
	Hydra  = "http://www.w3.org/ns/hydra/core#"
	TD     = "https://www.w3.org/2019/wot/td#"
	WoTSec = "https://www.w3.org/2019/wot/security#"
	VoID   = "http://rdfs.org/ns/void#"
	OWL    = "http://www.w3.org/2002/07/owl#"
	RDFS   = "http://www.w3.org/2000/01/rdf-schema#"
)

// Hydra's terms for IRI templates.
const (
	HydraTemplate = Hydra + "template"
	HydraMapping  = Hydra + "mapping"
	HydraVariable = Hydra + "variable"
	HydraRequired = Hydra + "required"
	HydraProperty = Hydra + "property"
)

// The terms for the controls and counts of a fragment.
const (
	HydraSearch                 = Hydra + "search"
	HydraVariableRepresentation = Hydra + "variableRepresentation"
	HydraExplicitRepresentation = Hydra + "ExplicitRepresentation"
	HydraTotalItems             = Hydra + "totalItems"
	HydraItemsPerPage           = Hydra + "itemsPerPage"
	HydraNext                   = Hydra + "next"
	HydraNextPage               = Hydra + "nextPage"
	VoIDTriples                 = VoID + "triples"
	VoIDSubset                  = VoID + "subset"
)

// The Web of Things terms for security schemes.
const (
	TDHasSecurityConfiguration = TD + "hasSecurityConfiguration"
	WoTSecNoSecurityScheme     = WoTSec + "NoSecurityScheme"
	WoTSecBasicSecurityScheme  = WoTSec + "BasicSecurityScheme"
	WoTSecBearerSecurityScheme = WoTSec + "BearerSecurityScheme"
	WoTSecName                 = WoTSec + "name"
	WoTSecIn                   = WoTSec + "in"
)

// The terms of vocabulary mappings.
const (
	OWLSameAs             = OWL + "sameAs"
	OWLEquivalentClass    = OWL + "equivalentClass"
	OWLEquivalentProperty = OWL + "equivalentProperty"
	OWLUnionOf            = OWL + "unionOf"
	RDFSSubClassOf        = RDFS + "subClassOf"
	RDFSSubPropertyOf     = RDFS + "subPropertyOf"
)
