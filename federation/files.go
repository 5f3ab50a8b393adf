package federation

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/vocab"
)

// Files says which files a file member has, beyond its Address, and how they are read.
type Files struct {
	// Further are more locations. Only those at the origin of Address get the member's credentials.
	Further []string
	// NameFilters are patterns of [path.Match]. Unless there are none, a file in a directory is read only if one of
	// them matches its name or, if the pattern has a slash, its path in that directory. Letter case does not count.
	NameFilters []string
	// MediaType is the syntax of RDF files. The default is what each file's name or server says.
	MediaType string
	// SkipFailed leaves out a file that cannot be fetched or read, and makes the answer partial.
	SkipFailed bool
	// FirstPage says that a file which links to a next page is all that is wanted.
	FirstPage bool
	// HostKey is an SFTP server's public key, as in "ssh-ed25519 AAAA…". Without it the key must be in KnownHostsFile,
	// whose default is ~/.ssh/known_hosts.
	HostKey, KnownHostsFile string
}

var httpSettings = []string{
	vocab.FQHeader, vocab.FQUserAgent, vocab.FQOnStatus, vocab.FQCAFile, vocab.FQClientCertificateFile, vocab.FQSkipTLSVerify,
}

// readFiles sets Address and Files. It needs Access.
func (m *Member) readFiles(iface resource.Node) {
	s := settingsOf(iface)
	m.Files = readHostKeys(s)
	m.Files.SkipFailed = iface.Optional(vocab.FQSkipFailedFiles).Bool()
	if pagination := s.Optional(vocab.FQPagination); pagination.Is(vocab.FQFirstPage) {
		m.Files.FirstPage = true
	} else {
		pagination.Warnf("files are not paged, so this fq:pagination has no effect; to read the pages, " +
			"use fd:GenericWebAPIProtocol with an fd:endpointAddress")
	}
	if contentType := iface.Optional(vocab.FQContentType); contentType.Exists() {
		m.Files.MediaType = contentType.Text()
		if _, isRDF := syntax.FormatOfMediaType(m.Files.MediaType); !isRDF {
			contentType.Problemf(`fq:contentType of files names an RDF syntax, such as "text/turtle"; for other data remove it, and give an fd:wrapper`)
		}
	}
	for _, filter := range iface.All(vocab.FQNameFilter) {
		pattern := strings.TrimSpace(filter.Text())
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			filter.Problemf(`fq:nameFilter must be a pattern such as "*.csv", not %s`, filter.Name())
		}
		m.Files.NameFilters = append(m.Files.NameFilters, pattern)
	}
	if !iface.Has(vocab.FQLocation) {
		iface.One(vocab.FQLocation)
	}
	for i, value := range iface.All(vocab.FQLocation) {
		location := m.readFileLocation(s.withBase(value))
		if i == 0 {
			m.Address = location
			continue
		}
		m.Files.Further = append(m.Files.Further, location)
		if originOf(location) != originOf(m.Address) && (m.Access.Auth.Scheme != "" || len(m.Access.Headers) > 0 || m.Access.TLS != TLS{}) {
			value.Problemf("credentials, headers and TLS settings are for one origin, and this location is at another; make it a member of its own")
		}
	}
	overHTTP := func(address string) bool { return isHTTP(address) || strings.HasPrefix(originOf(address), "s3:") }
	if m.Address != "" && !overHTTP(m.Address) && !slices.ContainsFunc(m.Files.Further, overHTTP) {
		for _, predicate := range httpSettings {
			for _, value := range iface.All(predicate) {
				value.Warnf("%s has no effect, since no location is reached over HTTP; remove it", short(predicate))
			}
		}
	}
}

func readHostKeys(s settings) Files {
	key, file := s.Optional(vocab.FQHostKey), s.Optional(vocab.FQKnownHostsFile)
	if key.Exists() {
		file.Problemf("fq:hostKey and fq:knownHostsFile both say which key to trust; keep one of them")
	}
	return Files{HostKey: strings.TrimSpace(key.Text()), KnownHostsFile: atHome(file).Path()}
}

func (m *Member) readFileLocation(value resource.Node) string {
	text := strings.TrimSpace(value.Term.Value())
	scheme, _, isAddress := strings.Cut(text, "://")
	if scheme = strings.ToLower(scheme); !isAddress || scheme == "file" {
		if strings.Contains(text, "*") {
			value.Problemf(`fq:location cannot have a *; name the directory, and add fq:nameFilter %q`, path.Base(text))
			return ""
		}
		if m.Files.SkipFailed {
			return atHome(value).PathIfAny()
		}
		return atHome(value).Path()
	}
	if !checkNoCredentials(value) {
		return ""
	}
	auth := m.Access.Auth.Scheme
	switch address, err := url.Parse(text); {
	case scheme == "s3" && (!lexical.IsBucket(strings.SplitN(text, "/", 4)[2]) || strings.Contains(text, "*")):
		value.Problemf("an S3 location is s3://bucket or s3://bucket/prefix; AWS_ENDPOINT_URL names the server, " +
			"and fq:nameFilter picks among the files")
	case scheme == "s3" && auth != Basic && auth != "":
		value.Problemf("S3 takes its keys from the AWS_* variables, or from a wotsec:BasicSecurityScheme")
	case scheme == "s3":
	case !slices.Contains([]string{"http", "https", "ftp", "sftp"}, scheme):
		value.Problemf("fq:location must be a path, or start with http://, https://, s3://, ftp:// or sftp://")
	case err != nil || address.Hostname() == "":
		value.Problemf("the address is not a valid URL; check its host, its port and its %% escapes")
	case scheme == "sftp" && auth != Basic && auth != SSHKey:
		value.Problemf("SFTP needs a login; add a td:hasSecurityConfiguration that is a wotsec:BasicSecurityScheme or an fq:SSHKeySecurityScheme")
	case scheme == "ftp" && auth != Basic && auth != "":
		value.Problemf("FTP takes a username and a password or nothing; use a wotsec:BasicSecurityScheme")
	case isHTTP(text) && auth == SSHKey:
		value.Problemf("fq:SSHKeySecurityScheme is for sftp:// locations; use another scheme")
	case isHTTP(text) && len(m.Files.NameFilters) > 0:
		value.Warnf("HTTP cannot list a directory, so fq:nameFilter has no effect here; give an fq:location for each file")
	}
	return text
}

// originOf returns the scheme, host and port of an address or a template, and "" for a path.
func originOf(address string) string {
	scheme, _, found := strings.Cut(strings.ToLower(address), "://")
	if !found {
		return ""
	}
	usual := map[string]string{"http": ":80", "https": ":443", "ftp": ":21", "sftp": ":22"}[scheme]
	return scheme + "://" + strings.TrimSuffix(strings.ToLower(authority(address)), usual)
}

// atHome expands the ~/ that a path may start with.
func atHome(value resource.Node) resource.Node {
	if rest, ok := strings.CutPrefix(value.Term.Value(), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			value.Term = rdf.String(filepath.Join(home, rest))
		}
	}
	return value
}
