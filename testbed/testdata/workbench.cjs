// Uses the workbench in a headless Chromium. workbench_test.go starts the servers and sets the environment.
// If FEDQUERY_SCREENSHOTS names a folder, each state is saved there in both themes.

const assert = require('node:assert/strict');
const { readFile } = require('node:fs/promises');
const { after, before, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { chromium } = require('playwright-core');

const { CHROMIUM, SITE, MEMBERS, FEDQUERY_SCREENSHOTS } = process.env;
const markup = `<img src="x" onerror="document.title='taken'">`;
let browser;

before(async () => {
  // Playwright turns background networking off itself. The rule keeps the browser from looking up any name.
  const args = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  browser = await chromium.launch({ executablePath: CHROMIUM, args, ignoreDefaultArgs: ['--hide-scrollbars'] });
});
after(() => browser.close());

/** Retries an assertion until it holds. */
async function eventually(assertion) {
  for (const deadline = Date.now() + 30_000; ; await sleep(25)) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** A case on a fresh page. It also fails on an exception in the page, a breach of its policy, or a request elsewhere. */
function visit(name, path, act) {
  test(name, async () => {
    const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, permissions: ['clipboard-read', 'clipboard-write'] });
    const page = await context.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.stack));
    page.on('console', (message) => message.type() === 'error' && !/status of [45]0\d|net::/.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => request.url().startsWith(SITE + path) || faults.push(`a request to ${request.url()}`));
    const texts = (selector) => page.locator(selector).allTextContents();
    const user = {
      page,
      texts,
      query: () => page.inputValue('#text'),
      press: async (...keys) => { for (const key of keys) await page.keyboard.press(key); },
      sees: (selector, pattern) => eventually(async () => assert.match((await texts(selector)).join('|'), pattern)),
      rows: () => page.$$eval('.grid .body > div', (rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent))),
      async run(query, outcome = /Complete/) {
        await page.fill('#text', query);
        await page.keyboard.press('Control+Enter');
        await user.sees('#outcome', outcome);
      },
      async download(format) {
        await page.click('#download');
        const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('menuitem', { name: format }).click()]);
        return [file.suggestedFilename(), await readFile(await file.path(), 'utf8')];
      },
      async shot(state) {
        for (const colorScheme of FEDQUERY_SCREENSHOTS ? ['dark', 'light'] : []) {
          await page.emulateMedia({ colorScheme });
          await page.screenshot({ path: `${FEDQUERY_SCREENSHOTS}/${state}-${colorScheme}.png` });
        }
      },
    };
    try {
      await page.goto(SITE + path);
      if (path !== '/locked/') await user.sees('#members', /at a time/);
      await act(user);
      assert.equal(await page.title(), 'fedquery workbench');
    } finally {
      await context.close();
      assert.deepEqual(faults, []);
    }
  });
}

visit('opens onto members and examples', '/', async ({ page, sees, query, press, shot }) => {
  await sees('.member', /^:routes\S+ m?sSPARQL10 at a time\|:fares\S+ m?sSQL10 at a time\|:airports\S+ m?sTPF10 at a time\|:currencies\S+ m?sGraphQL10 at a time\|:countriesnot checkedWeb API10 at a timePARAMScode$/);
  await sees('#verdict', /No problems/);
  assert.match(await query(), /:from :VIE/);
  await shot('start');
  await page.getByRole('button', { name: /How many routes/ }).click();
  assert.match(await query(), /GROUP BY/);
  await press('Control+z');
  assert.match(await query(), /:from :VIE/);

  await press('Control+Shift+Enter');
  await sees('#outcome', /Planned/);
  await sees('.step .estimate', /est\. \d/);
  await sees('.step .actual', /^\|*$/);
  await shot('explain');
  await page.click('#run');
  await sees('#outcome', /Complete/);
  await shot('plan');
  await page.getByRole('button', { name: 'As SPARQL' }).click();
  await sees('.about', /SERVICE :countries PARAMS/);
  await shot('assignment');
  await page.click('#timeline-tab');
  await shot('timeline');
  await page.click('#results-tab');
  await shot('results');
  await page.click('#show-keys');
  await shot('shortcuts');
  await press('Escape');
  await page.setViewportSize({ width: 420, height: 800 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await shot('narrow');
});

visit('shows the SQL that a database is sent', '/', async ({ page, sees, texts, press, shot }) => {
  await sees('#verdict', /No problems/);
  await press('Control+Shift+Enter');
  await page.locator('.step.asks', { hasText: ':fares' }).click();
  await sees('.about', /What the member is sentSELECT.*FROM "fare"/);
  assert.match((await texts('.about .syntax-comment')).join('|'), /-- \?\d = "economy"/);
  await shot('sql');
});

visit('types a query, and reads rows, plan and timeline, with the keyboard alone', '/', async ({ page, sees, texts, query, press, rows, shot }) => {
  await press('Control+a', 'Delete');
  await page.keyboard.type('SELECT ?city ?km WHERE {\nSERVICE ');
  await sees('#suggestions code', /^:routes\|:fares\|:airports\|:currencies\|:countries$/);
  await shot('completion');
  await page.keyboard.type('rou\n { [] :from :KEF ; :to ?airport ; :km ?km }\nserv');
  await press('Tab');
  await page.keyboard.type(' :airports { ?air\n :city ?city }\n}\nORDER BY ?km');
  assert.equal(await query(), `SELECT ?city ?km WHERE {
  SERVICE :routes { [] :from :KEF ; :to ?airport ; :km ?km }
  SERVICE :airports { ?airport :city ?city }
}
ORDER BY ?km`);
  assert.equal((await texts('#highlighted .line')).join('\n'), await query());
  assert.deepEqual(await texts('#highlighted .syntax-keyword'), ['SELECT', 'WHERE', 'SERVICE', 'SERVICE', 'ORDER', 'BY']);

  await press('Control+Enter');
  await sees('#status', /^Complete4 rows · .* requests$/);
  await eventually(async () => assert.deepEqual(await rows(), [['1', 'Copenhagen', '2140'], ['2', 'Helsinki', '2440'], ['3', 'Zurich', '2630'], ['4', 'Vienna', '2930']]));
  // A check of the half-typed query may have left a link to its error, which would take one Tab.
  await sees('#verdict:not(.stale)', /No problems/);
  await press('Escape', 'Tab', 'Tab', 'Tab', 'Tab', 'ArrowDown', 'ArrowRight', 'Control+c');
  await eventually(async () => assert.equal(await page.evaluate(() => navigator.clipboard.readText()), '2440'));

  await press('Shift+Tab', 'Shift+Tab', 'ArrowRight');
  await sees('.step', /join4 rows/);
  await sees('.step.asks', /4 rows:routes \(sparql\)est\. \d/);
  await press('Tab', 'Tab', ...Array(6).fill('ArrowDown'));
  await sees('.about', /Actual rows\d+What the member is sent/);
  await shot('step');

  await press('Shift+Tab', 'Shift+Tab', 'ArrowRight');
  await sees('.band strong', /^(:airports\|:routes|:routes\|:airports)$/);
  assert.equal(await page.locator('.bar').count(), Number(/(\d+) requests/.exec(await page.textContent('#figures'))[1]));
  await press('Tab', 'Tab', 'End');
  await sees('.request', /^(GET|POST) .*took .* status 200/);
  await shot('request');
});

visit('marks errors in place', '/', async ({ page, sees, run, press, shot }) => {
  await page.fill('#text', 'SELECT * WHERE {\n  BIND("😀😀😀" AS ?a) ?s ?p 1 2 3 4\n}');
  await sees('.fault', /^2$/);
  await sees('#verdict', /^Line 2: /);
  await press('Control+Enter');
  await sees('.notice.error', /The query failed/);
  await press('F8');
  assert.equal(await page.$eval('#text', (field) => field.value.slice(field.selectionStart, field.selectionEnd)), '2');
  await shot('syntax-error');
  await run('SELECT * {\n  SERVICE :rotes { ?s ?p ?o }\n}', /Failed/);
  await sees('.notice.error', /did you mean <http:\/\/example.org\/demo\/routes>/);
  await sees('.fault', /^:rotes$/);
  await run('ASK {}');
  await sees('.fault, .notice', /^$/);
});

visit('inserts clauses and prefixes', '/', async ({ page, sees, query, press }) => {
  await page.fill('#text', '');
  await page.locator('.member', { hasText: ':airports' }).click();
  await page.keyboard.type('?a :countryCode ?code');
  await page.locator('.member', { hasText: ':countries' }).click();
  await page.keyboard.type('?s ?p ?o MINUS { ?s rdfs\nlabel ?o }');
  await press('Control+Home');
  await page.keyboard.type('PREFIX foa\n\n');
  assert.equal(await query(), `PREFIX foaf: <http://xmlns.com/foaf/0.1/>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
SELECT * WHERE {
  SERVICE :airports { ?a :countryCode ?code }
  SERVICE :countries PARAMS(?code AS "code") { ?s ?p ?o MINUS { ?s rdfs:label ?o } }
}
LIMIT 100
`);
  await press('Control+Enter');
  await sees('#status', /^Complete40 rows/);
  await press('Control+/');
  assert.match(await query(), /^# PREFIX rdfs/m);
  await sees('.fault', /^rdfs:label$/);
});

visit('answers ASK and CONSTRUCT, and downloads', '/', async ({ page, sees, run, rows, download, shot }) => {
  await run('ASK { SERVICE :routes { ?r :from :VIE } }');
  await sees('.boolean strong', /^true$/);
  await shot('ask');
  assert.equal(JSON.parse((await download('JSON'))[1]).boolean, true);
  await run('ASK { SERVICE :routes { ?r :from :NRT } }');
  await sees('.boolean strong', /^false$/);
  await run('CONSTRUCT { :VIE :in ?c } { SERVICE :airports { :VIE :city ?c } }');
  await eventually(async () => assert.deepEqual(await rows(), [['1', ':VIE', ':in', 'Vienna']]));
  assert.deepEqual(await download('N-Triples'), ['results.nt', '<http://example.org/demo/VIE> <http://example.org/demo/in> "Vienna" .\n']);
  await run('SELECT ?c { SERVICE :airports { :KEF :city ?c } }');
  await page.fill('#text', 'the download is of the query that ran');
  assert.deepEqual(await download('CSV'), ['results.csv', 'c\r\nReykjavík\r\n']);
  await run('SELECT ?c { SERVICE :airports { :XXX :city ?c } }');
  await sees('#results', /nothing matches/);
  await page.click('#download');
  await shot('empty');
});

visit('shares a query and remembers the draft and the theme', '/', async ({ page, sees, query }) => {
  const text = 'ASK { FILTER("a+b & 100% #ü" != "") }\n';
  await page.fill('#text', text);
  await page.click('#share');
  await sees('#toast', /Link copied/);
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await page.fill('#text', 'draft');
  await page.click('#theme');
  await page.reload();
  assert.equal(await query(), 'draft');
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), 'rgb(21, 24, 30)');
  await page.goto('about:blank');
  await page.goto(link);
  await eventually(async () => assert.equal(await query(), text));
  await sees('#outcome', /^$/);
});

visit('scrolls through 100,000 rows with few elements', '/awkward/', async ({ page, sees, run, rows, press, shot }) => {
  await run('SELECT ?s ?n { SERVICE :numbers { ?s :value ?n } BIND(?n + 0 AS ?m) } ORDER BY ?m');
  await sees('#figures', /^100,000 rows/);
  await page.click('#plan-tab');
  await sees('.step.asks', /100,000 rows.*no estimate$/);
  await page.click('#results-tab');
  await page.focus('.grid');
  await press('End');
  assert.deepEqual((await rows()).at(-1), ['100,000', ':n100000', '100000']);
  await shot('large');
  await page.$eval('.grid', (grid) => grid.scrollTo(0, grid.scrollHeight / 2));
  await sees('.grid .body > div', /50,001:n5000150001/);
  const shown = (await rows()).map((row) => Number(row[2]));
  assert.ok(shown.length < 60 && shown.every((n, i) => n === shown[0] + i), String(shown));
});

visit('says when the table is full', '/awkward/', async ({ sees, run, shot }) => {
  const ten = '{ 0 1 2 3 4 5 6 7 8 9 }';
  await run(`SELECT ?none { ${[...'abcdef'].map((name) => `VALUES ?${name} ${ten}`).join(' ')} }`, /Stopped/);
  await sees('.notice', /stopped after 500,000 rows/);
  await shot('full');
});

visit('shows rows as they arrive, and cancels', '/awkward/', async ({ page, sees, run, press, shot }) => {
  const waiting = (n) => eventually(async () => assert.equal(await (await fetch(`${MEMBERS}/waiting`)).json(), n));
  await run('SELECT * {\n  { SERVICE :routes { ?s :km ?o } }\n  UNION { SERVICE :stuck { ?s :never ?o } }\n}', /Running/);
  await sees('#status', /^Running13 rows · .* · 1 request/);
  await sees('.grid', /9150/);
  await waiting(1);
  await shot('running');
  await press('Control+.');
  await sees('#outcome', /Cancelled/);
  await sees('.notice', /not the whole answer/);
  await waiting(0);
  await page.click('#timeline-tab');
  await sees('.band strong', /:stuck/);
  await shot('cancelled');

  await page.click('#run');
  await waiting(1);
  await run('ASK {}');
  await waiting(0);
  await sees('#outcome, .notice', /^Complete$/);
});

visit("keeps members' text as text", '/awkward/', async ({ page, sees, run, rows, press, shot }) => {
  await sees('#members .note', /no <img src/);
  await run('SELECT ?s ?value ?none { SERVICE :odd { ?s :value ?value } } ORDER BY ?s');
  await eventually(async () => assert.deepEqual((await rows()).slice(0, 5).map((row) => row[2]),
    [markup, "javascript:document.title='taken'", 'https://example.org/page', 'Grüß Gott@de-at', '2024-02-29xsd:date']));
  assert.deepEqual(await page.$$eval('.grid a', (links) => [...new Set(links.map((link) => link.protocol))]), ['http:', 'https:']);
  await shot('terms');
  await page.focus('.grid');
  await press('End', 'ArrowUp', 'ArrowRight', 'Enter');
  assert.equal(await page.inputValue('#text-value'), 'long\n'.repeat(400));
  await shot('value');
  await press('Escape');
  await run('SELECT * { SERVICE :broken { ?s ?p ?o } }', /Failed/);
  await sees('.notice.error', /broken.*no <img src/);
  await page.click('#timeline-tab');
  await page.hover('.bar.failed');
  await sees('.request', /status 403/);
  await shot('failure');
  assert.equal(await page.locator('main img, aside img').count(), 0);
});

visit('marks a partial answer and its download', '/lenient/', async ({ sees, run, download, shot }) => {
  await run('SELECT * {\n  { SERVICE :routes { ?s :km ?o } }\n  UNION { SERVICE :broken { ?s ?p ?o } }\n}', /Partial/);
  await sees('.notice', /The answer is partial.*\|Warning.*broken/);
  await shot('partial');
  await download('CSV');
  await sees('.notice', /The download (is|may be) partial/);
  await run('SELECT * { SERVICE :numbers { ?s ?p ?o } } LIMIT 3000');
  await download('CSV');
  await sees('.notice', /The download may be partial/);
});

visit('asks for the token', '/locked/', async ({ page, sees, press, download, shot }) => {
  await page.fill('#token', 'wrong');
  await press('Enter');
  await page.locator('#token-refused').waitFor();
  await shot('token');
  await press('Escape');
  await sees('#member-notes', /token/);
  await page.fill('#text', 'SELECT (1 AS ?one) {}');
  await page.click('#run');
  await page.fill('#token', 'sesame');
  await press('Enter');
  await sees('#outcome', /Complete/);
  await sees('.member strong', /:routes/);
  assert.equal((await download('TSV'))[1], '?one\n1\n');
  await page.reload();
  await sees('.member strong', /:routes/);
});
