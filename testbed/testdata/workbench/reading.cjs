// The table, charts and downloads.

const { assert, eventually, visit } = require('./user.cjs');

const markup = `<img src="x" onerror="document.title='taken'">`;

visit('answers ASK and CONSTRUCT, and downloads', '/', async ({ page, sees, run, rows, download, shot }) => {
  await run('ASK { SERVICE :routes { ?r :from :VIE } }');
  await sees('.boolean strong', /^true$/);
  await shot('ask');
  assert.equal(JSON.parse((await download('JSON'))[1]).boolean, true);
  await run('ASK { SERVICE :routes { ?r :from :NRT } }');
  await sees('.boolean strong', /^false$/);
  await run('CONSTRUCT { :VIE :in ?c } { SERVICE :airports { :VIE :city ?c } }');
  await eventually(async () => assert.deepEqual(await rows(), [['1', ':VIE', ':in', 'Vienna']]));
  await page.click('#chart-tab');
  await sees('#chart-tab, .network text', /^Graph\|:in\|:VIE\|Vienna$/);
  await run('CONSTRUCT { ?a :to ?b . ?b :city ?c } { SERVICE :routes { [] :from ?a ; :to ?b } SERVICE :airports { ?b :city ?c } }');
  await eventually(async () => assert.equal(await page.locator('.node').count(), 20));
  await shot('graph');
  await page.click('#results-tab');
  await page.fill('.table input', 'vienna');
  assert.deepEqual(await download('N-Triples'), ['results.nt', '<http://example.org/demo/VIE> <http://example.org/demo/city> "Vienna" .\n']);
  await run('SELECT ?c { SERVICE :airports { :KEF :city ?c } }');
  await page.fill('#text', 'the download is of the query that ran');
  assert.deepEqual(await download('CSV'), ['results.csv', 'c\r\nReykjavík\r\n']);
  await run('SELECT ?c { SERVICE :airports { :XXX :city ?c } }');
  await sees('#results', /nothing matches/);
  await run('SELECT * {}');
  await sees('#results', /1 solution.*no variables/);
});

visit('sorts, filters, charts and saves the rows that it shows', '/', async ({ page, sees, run, rows, press, column, download, shot }) => {
  await run(`PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
    SELECT ?text ?n ?day (RAND() AS ?luck) { VALUES (?text ?n ?day) {
      ("=1+1" 10 "2024-03-01"^^xsd:date) ("b  c" -9.5 "2024-01-01"^^xsd:date) ("@SUM(A1)" UNDEF UNDEF) ("B" 2 "2024-02-01"^^xsd:date) } }`);
  await page.getByTitle('Sort by ?n').click();
  await column(2, ['-9.5', '2', '10', '']);
  await page.getByTitle('Sort by ?n').click();
  await column(2, ['10', '2', '-9.5', '']);
  assert.equal(await page.locator('.grid bdi', { hasText: 'b c' }).innerText(), 'b  c');
  const luck = (await rows()).map((row) => row[4]);
  assert.equal((await download('CSV'))[1], ['text,n,day,luck', `'=1+1,10,2024-03-01,${luck[0]}`, `B,2,2024-02-01,${luck[1]}`,
    `b  c,-9.5,2024-01-01,${luck[2]}`, `'@SUM(A1),,,${luck[3]}`, ''].join('\r\n'));
  await sees('#notices .notice', /2 values got a leading apostrophe/);

  await page.click('#chart-tab');
  await sees('.plot circle', /^2024-01-01\n\?n: -9.5\|2024-02-01\n\?n: 2\|2024-03-01\n\?n: 10$/);
  await sees('.chart .note', /3 of 4 rows/);
  assert.equal(await page.locator('.plot polyline').count(), 1);
  await shot('line');
  await page.selectOption('#chart-type', 'scatter');
  await page.selectOption('#chart-by', '?n');
  await sees('.plot circle', /^-9.5\n\?luck: /);
  assert.equal(await page.locator('.plot polyline').count(), 0);

  await press('Control+Shift+Enter');
  await sees('#outcome', /Planned/);
  await page.click('#results-tab');
  await sees('#outcome', /Complete/);
  await page.fill('.table input', 'b');
  await column(1, ['B', 'b  c']);
  await page.route('**/save', (route) => route.abort(), { times: 1 });
  await page.click('#download');
  await page.getByRole('menuitem', { name: 'JSON' }).click();
  await sees('#notices .notice', /^The download failed.*connection/);
  assert.equal(JSON.parse((await download('JSON'))[1]).results.bindings.length, 2);
  await sees('#notices .notice', /^results.jsonIt has the 2 rows that the filter leaves.$/);
  const [name, workbook] = await download('Excel');
  assert.ok(name === 'results.xlsx' && workbook.startsWith('PK'));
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

visit('says when the table is full', '/awkward/', async ({ sees, run, download, shot }) => {
  const ten = '{ 0 1 2 3 4 5 6 7 8 9 }';
  await run(`SELECT ?none { ${[...'abcdef'].map((name) => `VALUES ?${name} ${ten}`).join(' ')} } LIMIT 500100`, /Stopped/);
  await sees('#notices .notice', /stopped after 500,000 rows/);
  await shot('full');
  const [name, content] = await download('TSV, all rows');
  assert.deepEqual([name, content.length], ['results.tsv', '?none\n'.length + 500_100]);
});

visit("keeps members' text as text", '/awkward/', async ({ page, sees, run, rows, press, copied, shot }) => {
  await sees('#members .note', /no <img src/);
  await run('SELECT ?s ?value ?none { SERVICE :odd { ?s :value ?value } } ORDER BY ?s');
  await eventually(async () => assert.deepEqual((await rows()).slice(0, 5).map((row) => row[2]),
    [markup, "javascript:document.title='taken'", 'https://example.org/page', 'Grüß Gott@de-at', '2024-02-29xsd:date']));
  assert.deepEqual(await page.$$eval('.grid a', (links) => [...new Set(links.map((link) => link.protocol))]), ['http:', 'https:']);
  await page.$eval('.grid a', (link) => link.parentElement.addEventListener('click', (event) => {
    window.followed = (window.followed ?? 0) + Number(!event.defaultPrevented);
    event.preventDefault();
  }));
  // In Firefox, Playwright's double click comes as two first clicks.
  await page.locator('.grid a').first().click();
  await page.locator('.grid a').first().dispatchEvent('click', { detail: 2 });
  assert.equal(await page.evaluate(() => window.followed), 1);
  await page.$eval('#text', (field) => field.select());
  await page.focus('.grid');
  await press('Control+c');
  await copied('http://example.org/demo/odd0');
  await press('End', 'ArrowUp', 'ArrowRight', 'Enter');
  assert.equal(await page.inputValue('#text-value'), 'long\n'.repeat(400));
  await shot('value');
  await press('Escape');
  const tenfold = (text) => `REPLACE(${text}, "x", "xxxxxxxxxx")`;
  await run(`SELECT (${[1, 2, 3, 4, 5, 6].reduce(tenfold, '"x"')} AS ?long) {}`);
  await page.locator('[role="gridcell"]').click();
  await page.locator('[role="gridcell"]').dispatchEvent('dblclick');
  await sees('#text-note', /first 20,000 of 1,000,000/);
  await page.click('#copy-text');
  await copied('x'.repeat(1e6));
  await press('Escape');
  await run('SELECT * { SERVICE :broken { ?s ?p ?o } }', /Failed/);
  await sees('.notice.error', /broken.*no <img src/);
  await page.click('#timeline-tab');
  await page.locator('.bar.failed').last().hover();
  await sees('.request', /status 403/);
  await shot('failure');
  assert.equal(await page.locator('main img, aside img').count(), 0);
});

visit('marks an answer that is partial or has warnings, and its download', '/lenient/', async ({ sees, run, download, shot }) => {
  await run('SELECT * {\n  { SERVICE :routes { ?s :km ?o } }\n  UNION { SERVICE :broken { ?s ?p ?o } }\n}', /Partial/);
  await sees('#notices .notice', /The answer is partial.*\|Warning.*broken/);
  await shot('partial');
  const [name, content] = await download('CSV');
  assert.deepEqual([name, content.split('\n').length], ['results.partial.csv', 15]);
  await run('SELECT * { SERVICE SILENT :broken { ?s ?p ?o } }', /Complete with warnings/);
  assert.equal((await download('CSV'))[1], 's,p,o\r\n,,\r\n');
  await sees('#notices .notice', /^WarningSERVICE SILENT/);
});
