package vocab

// Terms for access profiles, credentials and TLS. fq.ttl says what each means.
const (
	FQAccessProfile         = FQ + "accessProfile"
	FQBaseAddress           = FQ + "baseAddress"
	FQEnvarForClientID      = FQ + "envarForClientID"
	FQEnvarForClientSecret  = FQ + "envarForClientSecret"
	FQTokenParameter        = FQ + "tokenParameter"
	FQCAFile                = FQ + "caFile"
	FQClientCertificateFile = FQ + "clientCertificateFile"
	FQClientKeyFile         = FQ + "clientKeyFile"
	FQSkipTLSVerify         = FQ + "skipTLSVerify"

	WoTSecAPIKeySecurityScheme = WoTSec + "APIKeySecurityScheme"
	WoTSecOAuth2SecurityScheme = WoTSec + "OAuth2SecurityScheme"
	WoTSecToken                = WoTSec + "token"
	WoTSecScopes               = WoTSec + "scopes"
	WoTSecFlow                 = WoTSec + "flow"
)

// Terms for the rate, retries and status handlers.
const (
	FQRequestsPerSecond = FQ + "requestsPerSecond"
	FQWarmUp            = FQ + "warmUp"
	FQPause             = FQ + "pause"
	FQCache             = FQ + "cache"
	FQCacheLifetime     = FQ + "cacheLifetime"
	FQRetry             = FQ + "retry"
	FQStatus            = FQ + "status"
	FQOn                = FQ + "on"
	FQConnectionFailure = FQ + "ConnectionFailure"
	FQTimeout           = FQ + "Timeout"
	FQAttempts          = FQ + "attempts"
	FQBackoffStart      = FQ + "backoffStart"
	FQBackoffCap        = FQ + "backoffCap"
	FQOnStatus          = FQ + "onStatus"
	FQAction            = FQ + "action"
	FQNoResults         = FQ + "NoResults"
	FQFail              = FQ + "Fail"
	FQMapBody           = FQ + "MapBody"
	FQSkipAndRecord     = FQ + "SkipAndRecord"
	FQKeepRow           = FQ + "KeepRow"
	FQErrorsFile        = FQ + "errorsFile"
	FQError             = FQ + "error"
)

// Terms for the calls of a web API.
const (
	FQContentType  = FQ + "contentType"
	FQBodyTemplate = FQ + "bodyTemplate"
	FQPart         = FQ + "part"
	FQFile         = FQ + "file"
	FQSafe         = FQ + "safe"
	FQPagination   = FQ + "pagination"
	FQLinkHeader   = FQ + "LinkHeader"
	FQNextURL      = FQ + "NextURL"
	FQCursor       = FQ + "Cursor"
	FQOffset       = FQ + "Offset"
	FQPageNumber   = FQ + "PageNumber"
	FQHydraNext    = FQ + "HydraNext"
	FQFirstPage    = FQ + "FirstPage"
	FQReference    = FQ + "reference"
	FQParameter    = FQ + "parameter"
	FQStart        = FQ + "start"
	FQMaxPages     = FQ + "maxPages"
	FQTotal        = FQ + "total"
	FQTotalPages   = FQ + "totalPages"
	FQErrorIf      = FQ + "errorIf"
)

// Terms for the parameters that the engine fills in.
const (
	FQFilters    = FQ + "filters"
	FQComparison = FQ + "comparison"
	FQMaxValues  = FQ + "maxValues"
	FQSeparator  = FQ + "separator"
	FQLookupOf   = FQ + "lookupOf"
)
