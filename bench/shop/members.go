package shop

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/fedquery/fedquery/rdf"
)

const (
	productsPerMember = 40
	reviewersPerSite  = 15
)

const (
	bsbm      = "http://www4.wiwiss.fu-berlin.de/bizer/bsbm/v01/vocabulary/"
	instances = "http://www4.wiwiss.fu-berlin.de/bizer/bsbm/v01/instances/"
	countries = "http://downlode.org/rdf/iso-3166/countries#"
	dc        = "http://purl.org/dc/elements/1.1/"
	foaf      = "http://xmlns.com/foaf/0.1/"
	rdfs      = "http://www.w3.org/2000/01/rdf-schema#"
	rev       = "http://purl.org/stuff/rev#"
	sameAs    = "http://www.w3.org/2002/07/owl#sameAs"
	isA       = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
)

// A Member is a vendor or a rating site.
type Member struct {
	// IRI names the member and its graph, and starts every IRI that it makes.
	IRI     string
	Triples []rdf.Triple

	products        []product
	offers, reviews []rdf.Term
}

// Generate makes members, vendors and rating sites in turn. A smaller federation is the start of a larger one.
func Generate(count int, seed uint64) []*Member {
	catalogue := newCatalogue(newDice(seed, 0))
	seats := []string{"US", "DE", "US", "GB", "JP"}
	members := make([]*Member, count)
	for i := range members {
		b := &builder{dice: newDice(seed, uint64(i)+1), Member: &Member{}, copies: map[string]bool{}}
		if i%2 == 0 {
			b.IRI = fmt.Sprintf("http://vendor%d.example/", i/2)
			b.vendor(catalogue, seats[i/2%len(seats)])
		} else {
			b.IRI = fmt.Sprintf("http://ratingsite%d.example/", i/2)
			b.ratingSite(catalogue)
		}
		members[i] = b.Member
	}
	return members
}

// A builder writes one member.
type builder struct {
	dice
	*Member
	// copies holds the names of the catalogue's entries that the member has.
	copies map[string]bool
}

func (b *builder) vendor(catalogue []product, country string) {
	vendor := b.entity("Vendor", 0, bsbm)
	b.add(vendor, rdfs+"label", rdf.String(b.words(2)))
	b.add(vendor, foaf+"homepage", rdf.IRI(b.IRI))
	b.add(vendor, bsbm+"country", rdf.IRI(countries+country))
	for _, copied := range b.stock(catalogue) {
		for range 1 + b.IntN(3) {
			offer := b.entity("Offer", len(b.offers), bsbm)
			b.offers = append(b.offers, offer)
			b.add(offer, bsbm+"product", copied)
			b.add(offer, bsbm+"vendor", vendor)
			b.add(offer, bsbm+"price", rdf.Literal(fmt.Sprintf("%d.%d9", 5+b.IntN(995), b.IntN(10)), rdf.XSDNamespace+"decimal"))
			b.add(offer, bsbm+"validFrom", day(-b.IntN(180)))
			b.add(offer, bsbm+"validTo", day(b.IntN(180)))
			b.add(offer, bsbm+"deliveryDays", integer(1+b.IntN(6)))
			b.add(offer, bsbm+"offerWebpage", rdf.IRI(offer.Value()+"/page"))
		}
	}
}

func (b *builder) ratingSite(catalogue []product) {
	reviewers := make([]rdf.Term, reviewersPerSite)
	for i := range reviewers {
		reviewers[i] = b.entity("Person", i, foaf)
		b.add(reviewers[i], foaf+"name", rdf.String(b.words(2)))
	}
	for _, copied := range b.stock(catalogue) {
		for range 1 + b.IntN(3) {
			review := b.entity("Review", len(b.reviews), bsbm)
			b.reviews = append(b.reviews, review)
			b.add(review, bsbm+"reviewFor", copied)
			b.add(review, rev+"reviewer", pick(b.dice, reviewers))
			b.add(review, dc+"title", rdf.String(b.words(4)))
			b.add(review, rev+"text", rdf.LangString(b.words(20), pick(b.dice, []string{"en", "en", "de", "ja"})))
			b.add(review, bsbm+"reviewDate", day(-b.IntN(365)))
			for i := 1; i <= 4; i++ {
				if b.IntN(10) < 7 {
					b.add(review, fmt.Sprint(bsbm, "rating", i), integer(1+b.IntN(10)))
				}
			}
		}
	}
}

// stock copies products from the catalogue, whose first entries are the most popular.
func (b *builder) stock(catalogue []product) (copies []rdf.Term) {
	for len(copies) < productsPerMember {
		draw := b.Float64()
		p := catalogue[int(draw*math.Sqrt(draw)*catalogueSize)]
		copied, isNew := b.copyOf("Product", p.id, p.label)
		if !isNew {
			continue
		}
		copies, b.products = append(copies, copied), append(b.products, p)
		link := func(property, class string, id int) {
			target, _ := b.copyOf(class, id, fmt.Sprint(class, " ", id))
			b.add(copied, property, target)
		}
		link(isA, "ProductType", p.kind)
		link(bsbm+"producer", "Producer", p.producer)
		for _, feature := range p.features {
			link(bsbm+"productFeature", "ProductFeature", feature)
		}
		b.add(copied, rdfs+"comment", rdf.String(p.comment))
		for i, text := range p.texts {
			if text != "" {
				b.add(copied, fmt.Sprint(bsbm, "productPropertyTextual", i+1), rdf.String(text))
				b.add(copied, fmt.Sprint(bsbm, "productPropertyNumeric", i+1), integer(p.numbers[i]))
			}
		}
	}
	return copies
}

// copyOf gives the member's copy of an entry of the catalogue, and writes it if it is new.
func (b *builder) copyOf(class string, id int, label string) (copied rdf.Term, isNew bool) {
	name := class + strconv.Itoa(id)
	if b.copies[name] {
		return rdf.IRI(b.IRI + name), false
	}
	b.copies[name] = true
	copied = b.entity(class, id, bsbm)
	b.add(copied, sameAs, entry(class, id))
	b.add(copied, rdfs+"label", rdf.String(label))
	return copied, true
}

func (b *builder) entity(class string, id int, namespace string) rdf.Term {
	subject := rdf.IRI(b.IRI + class + strconv.Itoa(id))
	b.add(subject, isA, rdf.IRI(namespace+class))
	return subject
}

func (b *builder) add(subject rdf.Term, property string, object rdf.Term) {
	b.Triples = append(b.Triples, rdf.Triple{Subject: subject, Predicate: rdf.IRI(property), Object: object})
}

// entry is the IRI that the catalogue has for something.
func entry(class string, id int) rdf.Term { return rdf.IRI(instances + class + strconv.Itoa(id)) }

func integer(n int) rdf.Term { return rdf.Literal(strconv.Itoa(n), rdf.XSDNamespace+"integer") }

// day counts from the start of 2008.
func day(n int) rdf.Term {
	return rdf.Literal(time.Date(2008, 1, 1+n, 0, 0, 0, 0, time.UTC).Format(time.RFC3339), rdf.XSDNamespace+"dateTime")
}
