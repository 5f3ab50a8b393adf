package demo

// Example is a query over the federation.
type Example struct{ Title, Query string }

func examples() []Example {
	const prologue = "PREFIX : <" + namespace + ">\n\n"
	return []Example{
		{"Where can you fly from Vienna, and what money do you need there?", prologue + `SELECT ?city ?country ?km ?euros ?currency ?money WHERE {
  SERVICE :routes   { ?route :from :VIE ; :to ?airport ; :km ?km }
  SERVICE :fares    { [] :route ?route ; :cabin "economy" ; :euros ?euros }
  SERVICE :airports { ?airport :city ?city ; :countryCode ?code }
  SERVICE :countries PARAMS(?code AS "code") { ?c :name ?country ; :currency ?currency }
  SERVICE :currencies { [] :id_of_Currency ?currency ; :name_of_Currency ?money }
}
ORDER BY ?km`},
		{"Which airports do not serve their country's capital?", prologue + `SELECT ?airport ?city ?capital WHERE {
  SERVICE :airports { ?airport :city ?city ; :countryCode ?code }
  SERVICE :countries PARAMS(?code AS "code") { ?c :capital ?capital }
  FILTER(?city != ?capital)
}`},
		{"How many routes leave each city, and how long is the longest?", prologue + `SELECT ?city (COUNT(*) AS ?routes) (MAX(?km) AS ?longest) WHERE {
  SERVICE :routes   { ?route :from ?airport ; :km ?km }
  SERVICE :airports { ?airport :city ?city }
}
GROUP BY ?city
ORDER BY DESC(?routes)`},
		{"What does each cabin cost?", prologue + `SELECT ?cabin (MIN(?euros) AS ?lowest) (MAX(?euros) AS ?highest) WHERE {
  SERVICE :fares { [] :cabin ?cabin ; :euros ?euros }
}
GROUP BY ?cabin`},
	}
}
