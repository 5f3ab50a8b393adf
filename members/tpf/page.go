package tpf

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

const (
	hydraView        = vocab.Hydra + "view"
	hydraMember      = vocab.Hydra + "member"
	foafPrimaryTopic = "http://xmlns.com/foaf/0.1/primaryTopic"
)

// page is one response, with its data apart from its metadata and controls. It is never changed once it is read.
type page struct {
	// series is set on a first page. It ties the fragment's pages together in the cache.
	series         *access.Pages
	address        *url.URL
	data, controls []rdf.Triple
	// next is "" on the last page. count, of the whole fragment, and size are 0 where they are not given.
	next        string
	count, size int64
	// hasNamedGraphs is set if some of the data came in a named graph, as from a Quad Pattern Fragments server.
	hasNamedGraphs bool
}

// pages returns how many pages the count implies.
func (p *page) pages() int64 {
	size := p.size
	if size <= 0 {
		size = max(int64(len(p.data)), 1)
	}
	return (p.count-1)/size + 1
}

// newPage sorts the statements of a response, which was asked for as requested and came from address.
func newPage(quads []rdf.Quad, requested string, address *url.URL) (*page, error) {
	p := &page{address: address}
	triples := make([]rdf.Triple, len(quads))
	for i, quad := range quads {
		triples[i] = quad.Triple
	}
	metadata := metadataGraphs(quads, pageNodes(triples, requested, address))
	var named []rdf.Triple
	for _, quad := range quads {
		switch {
		case quad.Graph.IsZero():
			p.data = append(p.data, quad.Triple)
		case metadata[quad.Graph]:
			p.controls = append(p.controls, quad.Triple)
		default:
			named = append(named, quad.Triple)
		}
	}
	mixed := len(metadata) == 0
	if mixed {
		p.controls = p.data
	}
	selves := pageNodes(p.controls, requested, address)
	if mixed {
		p.data, p.controls = separate(p.data, selves)
	}
	p.data, p.hasNamedGraphs = append(p.data, named...), len(named) > 0
	if !slices.ContainsFunc(p.controls, isControl) {
		return nil, errors.New("the reply has none of the controls of a Triple Pattern Fragment, so its end cannot be found; " +
			"check the member's address")
	}
	if next := p.property(selves, vocab.HydraNext, vocab.HydraNextPage); !next.IsZero() {
		p.next = link(address, next.Value())
	}
	p.count = number(p.property(selves, vocab.HydraTotalItems, vocab.VoIDTriples))
	p.size = number(p.property(selves, vocab.HydraItemsPerPage))
	return p, nil
}

// metadataGraphs returns the named graphs that hold controls. Any other is data, though it may use the same vocabulary.
func metadataGraphs(quads []rdf.Quad, selves []rdf.Term) map[rdf.Term]bool {
	// declared graphs say that their topic is the page, as the specification asks. Failing that, about graphs speak of it.
	declared, about, controlling := map[rdf.Term]bool{}, map[rdf.Term]bool{}, map[rdf.Term]bool{}
	for _, quad := range quads {
		isOfPage := slices.Contains(selves, quad.Subject) || slices.Contains(selves, quad.Object)
		switch {
		case quad.Predicate == rdf.IRI(foafPrimaryTopic) && quad.Subject == quad.Graph && isOfPage:
			declared[quad.Graph] = true
		case isControl(quad.Triple) || isPartLink(quad.Triple):
			controlling[quad.Graph] = true
			if isOfPage {
				about[quad.Graph] = true
			}
		}
	}
	for _, graphs := range []map[rdf.Term]bool{declared, about, controlling} {
		if len(graphs) > 0 {
			delete(graphs, rdf.Term{})
			return graphs
		}
	}
	return nil
}

func isControl(t rdf.Triple) bool {
	return strings.HasPrefix(t.Predicate.Value(), vocab.Hydra) || t.Predicate == rdf.IRI(vocab.VoIDTriples)
}

func number(term rdf.Term) int64 {
	n, _ := strconv.ParseInt(term.Value(), 10, 64)
	return max(n, 0)
}

// property returns what the controls say of the page itself or, failing that, of anything.
func (p *page) property(selves []rdf.Term, predicates ...string) (found rdf.Term) {
	for _, t := range p.controls {
		if slices.Contains(predicates, t.Predicate.Value()) {
			found = t.Object
			if slices.Contains(selves, t.Subject) {
				break
			}
		}
	}
	return found
}

// pageNodes returns the nodes that stand for the page or its fragment. Best is a node with the page's address.
// A proxy may have changed the host or the path, and then the nodes are found through the search form.
func pageNodes(triples []rdf.Triple, requested string, address *url.URL) (nodes []rdf.Term) {
	names := []string{canonical(requested), canonical(address.String())}
	checked := map[rdf.Term]bool{}
	for _, t := range triples {
		if isControl(t) || isPartLink(t) {
			for _, node := range [...]rdf.Term{t.Subject, t.Object} {
				if node.IsIRI() && !checked[node] && slices.Contains(names, canonical(node.Value())) {
					nodes = append(nodes, node)
				}
				checked[node] = true
			}
		}
	}
	if len(nodes) == 0 {
		for _, t := range triples {
			if t.Predicate == rdf.IRI(vocab.HydraSearch) {
				nodes = append(nodes, t.Subject)
			}
		}
	}
	for i := 0; i < len(nodes); i++ {
		for _, t := range triples {
			if t.Subject == nodes[i] && isPartLink(t) && !slices.Contains(nodes, t.Object) {
				nodes = append(nodes, t.Object)
			}
		}
	}
	return nodes
}

// canonical spells an address without regard to its scheme, its escapes and the order of its parameters.
func canonical(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return hostOf(parsed) + strings.TrimSuffix(parsed.Path, "/") + "?" + parsed.Query().Encode() + "#" + parsed.Fragment
}

func isPartLink(t rdf.Triple) bool {
	return t.Predicate == rdf.IRI(vocab.VoIDSubset) || t.Predicate == rdf.IRI(hydraView)
}

// separate tells controls from data where one graph holds both. Controls are known by what they are about, never by
// their vocabulary, which data may use too: the page, the fragment and dataset that it is part of, and their forms.
func separate(triples []rdf.Triple, selves []rdf.Term) (data, controls []rdf.Triple) {
	about := map[rdf.Term]bool{}
	for _, node := range selves {
		about[node] = true
	}
	for known := 0; known < len(about); {
		known = len(about)
		for _, t := range triples {
			switch predicate := t.Predicate.Value(); {
			case isPartLink(t) && about[t.Object]:
				about[t.Subject] = true
			case about[t.Subject] && (predicate == vocab.HydraSearch || predicate == vocab.HydraMapping ||
				predicate == "http://purl.org/dc/terms/source"):
				about[t.Object] = true
			}
		}
	}
	for _, t := range triples {
		// A server's index lists the dataset as a member.
		if about[t.Subject] || about[t.Object] && t.Predicate == rdf.IRI(hydraMember) {
			controls = append(controls, t)
		} else {
			data = append(data, t)
		}
	}
	return data, controls
}

func objects(triples []rdf.Triple, subject rdf.Term, predicate string) (found []rdf.Term) {
	for _, t := range triples {
		if t.Subject == subject && t.Predicate == rdf.IRI(predicate) {
			found = append(found, t.Object)
		}
	}
	return found
}

func object(triples []rdf.Triple, subject rdf.Term, predicate string) rdf.Term {
	if found := objects(triples, subject, predicate); len(found) > 0 {
		return found[0]
	}
	return rdf.Term{}
}
