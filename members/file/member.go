package file

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/internal/paging"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// Member is a set of files. It is a [members.Loader], a [members.Vocabulary] and a [members.Versioned].
type Member struct {
	client    *access.Client
	auth      federation.Auth
	settings  federation.Files
	locations []location
	store     store
	// mapping is nil if the files are RDF.
	mapping   *rml.Mapping
	inspector *paging.Inspector
	dump      keptDump
}

// New returns the member that a descriptor describes. Downloads are kept below cacheDir or, if that is "", until
// Close. New makes no request. Its error is a *diag.Error.
func New(descriptor federation.Member, client *access.Client, cacheDir string) (*Member, error) {
	m := &Member{client: client, auth: descriptor.Access.Auth, settings: descriptor.Files, store: store{cacheDir: cacheDir}}
	if descriptor.Mapping != nil {
		if m.mapping, _ = descriptor.Mapping.(*rml.Mapping); m.mapping == nil {
			return nil, diag.Errorf("%s: its Mapping is not that of a file member", client.Member())
		}
	}
	m.inspector = paging.NewInspector(m.mapping)
	for _, text := range append([]string{descriptor.Address}, descriptor.Files.Further...) {
		place, err := parseLocation(text)
		if err != nil {
			return nil, diag.Errorf("%s: %v", client.Member(), err)
		}
		if !slices.Contains(m.locations, place) {
			m.locations = append(m.locations, place)
		}
	}
	if _, err := pinnedKey(m.settings.HostKey); err != nil {
		return nil, diag.Errorf("%s: %v", client.Member(), err)
	}
	return m, nil
}

// Traits implements [members.Member].
func (m *Member) Traits() members.Traits {
	return members.Traits{Kind: string(federation.File), Parallel: m.client.Limit()}
}

// Load implements [members.Loader]. It fetches only the files that can give the call's predicates.
func (m *Member) Load(ctx context.Context, call members.Call, add func(rdf.Quad) error) error {
	v := m.newVisit()
	defer v.close()
	if err := v.list(ctx); err != nil {
		return err
	}
	if err := v.load(ctx, call.Predicates, add); err != nil {
		return m.client.RedactError(err)
	}
	return v.warnOfUnreadPages(ctx, call.Enough)
}

// Fetch gives use all the member's files, and a function that reads them as Load would. Both are valid until it returns.
func (m *Member) Fetch(ctx context.Context, use func(files []*File, load func(add func(rdf.Quad) error) error) error) error {
	v := m.newVisit()
	defer v.close()
	err := v.list(ctx)
	if err == nil {
		err = v.download(ctx, v.files)
	}
	if err == nil {
		err = v.warnOfUnreadPages(ctx, nil)
	}
	if err != nil {
		return err
	}
	return use(intact(v.files), func(add func(rdf.Quad) error) error { return m.client.RedactError(v.load(ctx, nil, add)) })
}

// MayMatch implements [members.Vocabulary]. RDF files may hold anything.
func (m *Member) MayMatch(_ context.Context, pattern rdf.Triple) (bool, error) {
	return m.mapping == nil || m.mapping.MayMatch(pattern), nil
}

// Predicates lists the IRIs of the predicates that the mapping names.
func (m *Member) Predicates(context.Context) []string { return m.mapping.PredicateIRIs() }

// Version implements [members.Versioned], from the names, sizes, times and ETags of the files. It downloads none.
func (m *Member) Version(ctx context.Context) (string, error) {
	v := m.newVisit()
	defer v.close()
	v.strict = true
	if err := v.list(ctx); err != nil {
		return "", err
	}
	hash := sha256.New()
	for _, f := range v.files {
		version, err := f.origin.version(ctx, f)
		if refusal, ok := errors.AsType[*access.StatusError](err); ok && refusal.Status != 404 {
			return "", nil // not every server takes HEAD
		}
		if err != nil || version == "" {
			return "", err
		}
		fmt.Fprintf(hash, "%q %q\n", f.Address, version)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16]), nil
}

// Close removes the downloads, unless they are in a cache directory.
func (m *Member) Close() error { return m.store.close() }
