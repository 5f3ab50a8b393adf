package shop

import (
	"math/rand/v2"
	"strings"
)

const (
	catalogueSize      = 1000
	productTypes       = 20
	featuresPerType    = 10
	featuresPerProduct = 4
	producers          = 25
	// largestNumber bounds the numeric properties.
	largestNumber = 500
)

// A product is an entry of the catalogue. Every copy of it has these values.
type product struct {
	id, kind, producer int
	features           []int
	label, comment     string
	// The last two of each may be empty or zero, and are then left out.
	texts   [5]string
	numbers [5]int
}

// dice draws the generator's values.
type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func pick[T any](d dice, items []T) T { return items[d.IntN(len(items))] }

// words makes text from 1,728 words of three syllables.
func (d dice) words(count int) string {
	syllables := strings.Fields("ba de fi go ku la me ni po ru sa te")
	words := make([]string, count)
	for i := range words {
		words[i] = pick(d, syllables) + pick(d, syllables) + pick(d, syllables)
	}
	return strings.Join(words, " ")
}

func newCatalogue(d dice) []product {
	catalogue := make([]product, catalogueSize)
	for id := range catalogue {
		p := product{id: id, kind: d.IntN(productTypes), producer: d.IntN(producers), label: d.words(3), comment: d.words(12)}
		for _, feature := range d.Perm(featuresPerType)[:featuresPerProduct] {
			p.features = append(p.features, p.kind*featuresPerType+feature)
		}
		for i := range p.texts {
			if i < 3 || d.IntN(2) == 0 {
				p.texts[i], p.numbers[i] = d.words(4), 1+d.IntN(largestNumber)
			}
		}
		catalogue[id] = p
	}
	return catalogue
}
