package world

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/fedquery/fedquery/rdf"
)

// ShopNamespace starts the IRIs that fedquery init makes up for the shop's API.
const ShopNamespace = "http://example.org/shop"

// Shop is made-up data, as its API sends it.
type Shop struct {
	Customers []Customer
	Products  []Product
	Orders    []Order
}

// Customer is one of a Shop's. Every tenth has no email.
type Customer struct {
	ID      int     `json:"id"`
	Name    string  `json:"name"`
	Email   *string `json:"email"`
	Address struct {
		City    string `json:"city"`
		Country string `json:"country"`
	} `json:"address"`
}

// Product is one of a Shop's.
type Product struct {
	SKU      string `json:"sku"`
	Name     string `json:"name"`
	Category string `json:"category"`
	Price    string `json:"price"`
}

// Order is one of a Shop's.
type Order struct {
	ID       int    `json:"id"`
	Customer int    `json:"customer_id"`
	Status   string `json:"status"`
	PlacedOn string `json:"placed_on"`
	Lines    []Line `json:"lines"`
}

// Line is a part of an Order.
type Line struct {
	SKU      string `json:"product_sku"`
	Quantity int    `json:"quantity"`
}

// NewShop returns the same data each time.
func NewShop() (shop Shop) {
	const customers, products, orders = 2050, 430, 3020
	random := rand.New(rand.NewPCG(1, 2))
	for id := 1; id <= customers; id++ {
		c := Customer{ID: id, Name: fmt.Sprint("Customer ", id)}
		if id%10 != 0 {
			c.Email = new(fmt.Sprintf("c%d@example.org", id))
		}
		city := random.IntN(40)
		c.Address.City, c.Address.Country = fmt.Sprint("Town ", city), []string{"AT", "BR", "JP", "NZ"}[city%4]
		shop.Customers = append(shop.Customers, c)
	}
	for i := range products {
		shop.Products = append(shop.Products, Product{
			SKU: fmt.Sprintf("P-%03d", i), Name: fmt.Sprint("Product ", i), Price: fmt.Sprintf("%d.25", 1+random.IntN(200)),
			Category: []string{"books", "games", "garden", "music", "tools"}[i%5],
		})
	}
	for id := 1; id <= orders; id++ {
		o := Order{ID: id, Customer: 1 + random.IntN(customers), Status: "shipped"}
		o.PlacedOn = time.Date(2026, time.January, 1+id/10, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		if chance := random.IntN(100); chance < 8 {
			o.Status = []string{"returned", "open", "open", "open"}[chance%4]
		}
		for range 1 + random.IntN(3) {
			o.Lines = append(o.Lines, Line{shop.Products[random.IntN(products)].SKU, 1 + random.IntN(5)})
		}
		shop.Orders = append(shop.Orders, o)
	}
	return shop
}

// Triples returns the RDF view that the manual promises for a draft of the shop's API.
func (s Shop) Triples() (triples []rdf.Triple) {
	var subject rdf.Term
	add := func(property string, object rdf.Term) {
		triples = append(triples, rdf.Triple{Subject: subject, Predicate: rdf.IRI(ShopNamespace + "#" + property),
			Object: object})
	}
	record := func(class string, key any) rdf.Term { return rdf.IRI(fmt.Sprint(ShopNamespace, "/", class, "/", key)) }
	begin := func(class string, key any) {
		subject = record(class, key)
		triples = append(triples, rdf.Triple{Subject: subject, Predicate: rdf.IRI(rdf.RDFType),
			Object: rdf.IRI(ShopNamespace + "#" + class)})
	}
	integer := func(n int) rdf.Term { return rdf.Literal(strconv.Itoa(n), rdf.XSDInteger) }
	for _, c := range s.Customers {
		begin("Customer", c.ID)
		add("id", integer(c.ID))
		add("name", rdf.String(c.Name))
		add("addressCity", rdf.String(c.Address.City))
		add("addressCountry", rdf.String(c.Address.Country))
		if c.Email != nil {
			add("email", rdf.String(*c.Email))
		}
	}
	for _, p := range s.Products {
		begin("Product", p.SKU)
		add("sku", rdf.String(p.SKU))
		add("name", rdf.String(p.Name))
		add("category", rdf.String(p.Category))
		add("price", rdf.Literal(p.Price, rdf.XSDDecimal))
	}
	for _, o := range s.Orders {
		begin("Order", o.ID)
		add("id", integer(o.ID))
		add("customerId", integer(o.Customer))
		add("customer", record("Customer", o.Customer))
		add("status", rdf.String(o.Status))
		add("placedOn", rdf.Literal(o.PlacedOn, rdf.XSDNamespace+"date"))
		for i, line := range o.Lines {
			node := rdf.Blank(fmt.Sprintf("o%dl%d", o.ID, i))
			subject = record("Order", o.ID)
			add("lines", node)
			subject = node
			add("productSku", rdf.String(line.SKU))
			add("product", record("Product", line.SKU))
			add("quantity", integer(line.Quantity))
		}
	}
	return triples
}
