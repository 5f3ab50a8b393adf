// @ts-check
// Runs Comunica as a resident process; bench/resident.go describes the exchange.
//
//	node comunica.cjs NODE_MODULES [SPARQL-ENDPOINT]...
'use strict';
const { readFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

const [modules, ...endpoints] = process.argv.slice(2);
const { QueryEngine } = require(`${modules}/@comunica/query-sparql`);
const engine = new QueryEngine();
const sources = endpoints.map((value) => ({ type: 'sparql', value }));

// The engine keeps its sources between queries, and with them the fetch function that they were made with.
let requests = new AbortController();
/** @type {typeof fetch} */
const stoppableFetch = (input, init) => fetch(input, { ...init, signal: requests.signal });

/**
 * @param {string} query
 * @returns {Promise<Buffer>} the reply, with its header line
 */
async function answer(query) {
  const start = process.hrtime.bigint();
  const result = await engine.query(query, { sources, fetch: stoppableFetch });
  const { data } = await engine.resultToString(result, 'application/sparql-results+json');
  let text = '';
  let firstRow = 0n;
  await new Promise((resolve, reject) => {
    data.on('data', (/** @type {string} */ chunk) => {
      text += chunk;
      if (!firstRow && text.includes('"value"')) firstRow = process.hrtime.bigint() - start;
    });
    data.on('end', resolve).on('error', reject);
  });
  return Buffer.from(`${process.hrtime.bigint() - start} ${firstRow} ${Buffer.byteLength(text)}\n${text}`);
}

async function main() {
  // The requests of a query that was stopped fail after its answer has gone out.
  process.on('uncaughtException', () => {});
  console.log('ready');
  for await (const line of createInterface({ input: process.stdin })) {
    const space = line.indexOf(' ');
    const query = readFileSync(line.slice(space + 1), 'utf8');
    requests = new AbortController();
    /** @type {NodeJS.Timeout | undefined} */
    let timer;
    const limit = new Promise((_, reject) => {
      timer = setTimeout(() => reject(new Error('time limit')), Number(line.slice(0, space)) + 1);
    });
    const reply = await Promise.race([answer(query), limit]).catch(async (error) => {
      requests.abort();
      await engine.invalidateHttpCache(); // It would keep the failures.
      return `error ${String(error).replace(/\s+/g, ' ')}\n`;
    });
    clearTimeout(timer);
    process.stdout.write(reply);
  }
  process.exit();
}

main();
