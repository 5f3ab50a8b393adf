package vocab

// Terms for file members. fq.ttl says what each means.
const (
	FQFileInterface        = FQ + "FileInterface"
	FQLocation             = FQ + "location"
	FQNameFilter           = FQ + "nameFilter"
	FQSkipFailedFiles      = FQ + "skipFailedFiles"
	FQKnownHostsFile       = FQ + "knownHostsFile"
	FQHostKey              = FQ + "hostKey"
	FQSSHKeySecurityScheme = FQ + "SSHKeySecurityScheme"
	FQIdentityFile         = FQ + "identityFile"
)
