// Serves countries.json with the reference implementation of GraphQL.
const [modules, port, file] = process.argv.slice(2);
const { buildSchema, graphql } = require(modules + '/graphql');

const schema = buildSchema(`
  type Query {
    countries(region: Region, first: Int, after: String): CountryConnection!
    country(id: ID!): Country
  }
  interface Coded { code: String! }
  enum Region { Africa Americas Antarctic Asia Europe Oceania }
  type Country implements Coded {
    id: ID!
    code: String!
    name: Name!
    region: Region!
    capital: [String!]!
    landlocked: Boolean!
    area: Float!
    borderCount: Int!
    borders(first: Int, after: String): CountryConnection!
    languages: [Language!]!
  }
  type Name { common: String!  official: String! }
  type Language implements Coded { id: ID!  code: String!  names: [String!]!  spokenIn: [Country!]! }
  type CountryConnection { edges: [CountryEdge!]!  pageInfo: PageInfo! }
  type CountryEdge { node: Country! }
  type PageInfo { hasNextPage: Boolean!  endCursor: String }
`);

// No page is longer than most, whatever is asked for.
function connection(list, { first, after }, most) {
  const start = Number(after ?? 0), end = start + Math.min(first ?? most, most);
  return { edges: list.slice(start, end).map(node => ({ node })), pageInfo: { hasNextPage: end < list.length, endCursor: String(end) } };
}

const languages = new Map();
const countries = JSON.parse(require('fs').readFileSync(file)).map(record => {
  const country = { ...record, id: record.cca2, code: record.cca3, borderCount: record.borders.length };
  country.borders = page => connection(record.borders.map(code => byCode.get(code)), page, 8);
  country.languages = Object.entries(record.languages).map(([id, name]) => {
    const language = languages.get(id) ?? { id, code: id, names: [], spokenIn: [] };
    languages.set(id, language);
    if (!language.names.includes(name)) language.names.push(name);
    language.spokenIn.push(country);
    return language;
  });
  return country;
});
const byCode = new Map(countries.map(country => [country.code, country]));
const byId = new Map(countries.map(country => [country.id, country]));

const rootValue = {
  countries: ({ region, ...page }) => connection(countries.filter(country => !region || country.region === region), page, 100),
  country: ({ id }) => byId.get(id.toUpperCase()), // as forgiving as many real APIs
};

require('http').createServer(async (request, response) => {
  response.setHeader('Content-Type', 'application/json');
  try {
    const { query, variables } = await require('stream/consumers').json(request);
    response.end(JSON.stringify(await graphql({ schema, source: query, variableValues: variables, rootValue })));
  } catch (error) {
    response.statusCode = 400;
    response.end(JSON.stringify({ errors: [{ message: error.message }] }));
  }
}).listen(Number(port), '127.0.0.1');
