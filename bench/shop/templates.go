package shop

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"

	"github.com/fedquery/fedquery/rdf"
)

// Templates names FedShop's query templates.
var Templates = strings.Fields("q01 q02 q03 q04 q05 q06 q07 q08 q09 q10 q11 q12")

// constants draws values for the variables of a template that stand for constants.
func constants(name string, members []*Member, d dice) map[string]rdf.Term {
	p := pick(d, pick(d, members).products)
	vendor, site := members[2*d.IntN(len(members)/2)], members[2*d.IntN(len(members)/2)+1]
	feature := func(i int) rdf.Term { return entry("ProductFeature", p.features[i]) }
	below := func(i int) rdf.Term { return integer(d.IntN(p.numbers[i])) }
	switch name {
	case "q01", "q04":
		return map[string]rdf.Term{
			"ProductType": entry("ProductType", p.kind), "ProductFeature1": feature(0), "ProductFeature2": feature(1),
			"ProductFeature3": feature(2), "constValue1": below(0), "x": below(0), "y": below(1),
		}
	case "q02":
		return map[string]rdf.Term{"product": entry("Product", p.id)}
	case "q03":
		return map[string]rdf.Term{
			"ProductType": entry("ProductType", p.kind), "ProductFeature1": feature(0),
			"ProductFeature2": entry("ProductFeature", p.kind*featuresPerType+d.IntN(featuresPerType)),
			"x":               below(0), "y": integer(p.numbers[2] + 1 + d.IntN(largestNumber/2)),
		}
	case "q06":
		return map[string]rdf.Term{"word1": rdf.String(pick(d, strings.Fields(p.label)))}
	case "q09":
		return map[string]rdf.Term{"ReviewXYZ": pick(d, site.reviews)}
	case "q11", "q12":
		return map[string]rdf.Term{"OfferXYZ": pick(d, vendor.offers)}
	default:
		return map[string]rdf.Term{"ProductXYZ": entry("Product", p.id), "currentDate": day(d.IntN(90))}
	}
}

// Instantiate fills in a template with constants from the members' data. It draws again until the oracle, which holds
// that data, gives an answer with rows. For q07, these must have an offer and a review, though both are optional.
func Instantiate(name, template string, members []*Member, seed uint64, oracle Oracle) (string, error) {
	const attempts = 200
	template = regexp.MustCompile(`(?m)^\s*#.*\n`).ReplaceAllString(template, "")
	variable := regexp.MustCompile(`\?\w+`)
	d := newDice(seed, uint64(crc32.ChecksumIEEE([]byte(name))))
	for range attempts {
		values := constants(name, members, d)
		query := variable.ReplaceAllStringFunc(template, func(v string) string {
			value, isConstant := values[v[1:]]
			switch {
			case !isConstant:
				return v
			case value.Datatype() == rdf.XSDNamespace+"integer":
				return value.Value()
			}
			return value.String()
		})
		got, err := oracle(query)
		if err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
		if len(got.Rows) > 0 && (name != "q07" || !got.Rows[0]["offer"].IsZero() && !got.Rows[0]["review"].IsZero()) {
			return query, nil
		}
	}
	return "", fmt.Errorf("%s has no answer for %d draws of its constants", name, attempts)
}
