// The editor, its suggestions and the sidebar.

const { assert, eventually, phone, visit } = require('./user.cjs');

const join = `SELECT * WHERE {
  SERVICE :routes { ?route :from :KEF ; :to ?to ; :km ?km }
  SERVICE :airports { ?to :countryCode ?countryCode }
  SERVICE :countries PARAMS(?countryCode AS "code") { ?c :name ?name }
}
`;

/** Writes the join. Each name but those of two subjects and :KEF is picked from the list. */
async function writeJoin({ type, query, shot }, pick, state) {
  for (const [typed, label] of [
    ['se', 'SELECT * WHERE { }'], ['ser', 'SERVICE'], [' ', ':routes'], [' { ?route ', ':from'], [' :KEF ; ', ':to'], [' ', '?to'],
    [' ; ', ':km'], [' ', '?km'], [' }\nser', 'SERVICE'], [' ', ':airports'], [' { ?t', '?to'], [' ', ':countryCode'],
    [' ', '?countryCode'], [' }\nser', 'SERVICE'], [' ', ':countries'], [' { ?c ', ':name'], [' ', '?name'],
  ]) {
    await type(typed);
    if (label === ':name') await shot(state);
    await pick(label);
  }
  await type(' }');
  assert.equal(await query(), join);
}

visit('writes a join from suggestions, and charts and saves it, with the keyboard alone', '/', async (user) => {
  const { page, sees, texts, press, column, saved, shot } = user;
  const reach = async (selector, key = 'Tab') => {
    for (let i = 0; !(await page.$eval(':focus', (focused, wanted) => focused.matches(wanted), selector)); i++) {
      assert.ok(i < 30, `the keyboard does not reach ${selector}`);
      await press(key);
    }
  };
  await press('Control+a', 'Delete');
  await writeJoin(user, async (label) => {
    const at = (await texts('#suggestions:not([hidden]) code')).indexOf(label);
    assert.ok(at >= 0, `${label} is not suggested`);
    await press(...(at === 0 ? ['Tab'] : [...Array(at + 1).fill('ArrowDown'), 'Enter']));
  }, 'completion');
  assert.equal((await texts('#highlighted .line')).join('\n'), join);
  await press('Control+Enter');
  await sees('#status', /^Complete4 rows · .* requests$/);
  await sees('#verdict:not(.stale)', /No problems/);
  await press('Escape');
  await reach('[title="Sort by ?km"]');
  await press('Enter');
  await column(3, ['2140', '2440', '2630', '2930']);
  await shot('results');
  await reach('#results-tab', 'Shift+Tab');
  await press('ArrowRight');
  await reach('#chart-by');
  await press('End', 'ArrowUp');
  await sees('.plot .label', /^Denmark\|Finland\|Switzerland\|Austria$/);
  await shot('chart');
  await reach('#download', 'Shift+Tab');
  await press('Enter', 'ArrowDown');
  const [name, content] = await saved(() => press('Enter'));
  assert.equal(name, 'results.csv');
  assert.match(content, /^route,to,km,countryCode,c,name\r\n.*,2140,DK,.*Denmark\r\n.*Finland\r\n.*Switzerland\r\n.*Austria\r\n$/);

  await reach('#chart-tab', 'Shift+Tab');
  await press('ArrowRight');
  await reach('.step');
  await press(...Array(8).fill('ArrowDown'));
  await sees('.about', /Actual rows\d+/);
  await reach('#plan-tab', 'Shift+Tab');
  await press('ArrowRight');
  await reach('[aria-label="Requests to :countries"]');
  await press('End');
  await sees('.request', /^GET .*took .* status 200.*code = "\w\w"/);
  assert.equal(await page.locator('.bar').count(), Number(/(\d+) requests/.exec(await page.textContent('#figures'))[1]));
  await shot('timeline');
});

visit('does the same on a phone', '/', async (user) => {
  const { page, sees, download, shot } = user;
  const isOnScreen = (selector) => page.$eval(selector, (part) => {
    const { left, right, top, bottom } = part.getBoundingClientRect();
    return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
  });
  await page.click('#new-tab');
  await writeJoin(user, (label) => page.locator('#suggestions').getByText(label, { exact: true }).click(), 'phone-completion');
  await page.click('#run');
  await sees('#status', /^Complete4 rows/);
  await page.click('#chart-tab');
  await sees('.plot .datum', /2930/);
  await shot('phone-chart');
  await page.click('#download');
  assert.ok(await isOnScreen('#formats'));
  await page.keyboard.press('Escape');
  assert.match((await download('Picture'))[1], /^<svg.*2930/s);
  await page.click('#plan-tab');
  await page.locator('.step.asks').first().click();
  await shot('phone-plan');
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  assert.deepEqual(await page.$$eval('.toolbar button, .masthead button, .sidebar button', (buttons) =>
    buttons.filter(({ offsetHeight }) => offsetHeight > 0 && offsetHeight < 44).map(({ id }) => id)), []);
  assert.deepEqual(await page.$$eval('#highlighted .line', (lines) => [...new Set(lines.map((line) => line.offsetHeight))]), [20]);
  await page.locator('.member').last().click();
  assert.ok(await isOnScreen('#editor'));
}, { viewport: phone });

visit('leaves typed words alone, and suggests by service and class', '/awkward/', async ({ page, sees, write, type, press, query }) => {
  await write('ASK { SERVICE :airports { ?a :countryCode ?code ; :city ‸');
  await type('?c');
  await sees('#suggestions:not([hidden]) code', /\?code/);
  await type('\n} SERVICE :c\n');
  assert.match(await query(), /:city \?c\n\} SERVICE :c\n$/);
  await write('ASK { ?route ?p ?ro‸ute }');
  await press('Control+Space', 'Enter');
  assert.equal(await query(), 'ASK { ?route ?p ?route }');

  for (const [text, suggested] of [
    ['SERVICE :airports { ?s ‸ }', /^:city\|:countryCode$/],
    ['SERVICE :odd { ?s a :P‸ }', /^:Pilot\|:Plane$/],
    ['SERVICE :odd { ?s a :Plane ; ‸ }', /^:seats\|a$/],
    ['SERVICE :odd { ?s ‸ . ?s a :Pilot }', /^:flies\|:licence\|a$/],
    ['SERVICE :odd { [] :flies ?x FILTER(?x != 1) ?x ‸ }', /^:seats\|a$/],
    ['SERVICE :odd { ?s a :Plane ; :lic‸ }', /^:licence$/],
    ['SERVICE :odd { } ?s code‸', /^:countryCode$/],
  ]) {
    await write(`ASK { ${text} }`);
    await press('Control+Space');
    await sees('#suggestions code', suggested);
  }
  await write('ASK { ?s rdfs‸');
  await press('Control+Space', 'Tab');
  await type('label ?o }');
  await press('Control+Home');
  await type('PREFIX foa');
  await press('Tab', 'Enter');
  assert.equal(await query(), `PREFIX foaf: <http://xmlns.com/foaf/0.1/>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
ASK { ?s rdfs:label ?o }`);
  await press('Control+/');
  await sees('.fault', /^rdfs:label$/);
  assert.equal(await page.locator('main img, aside img').count(), 0);
});

visit('marks errors in place', '/', async ({ page, sees, run, write, query, press, shot }) => {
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
  const first = 'SERVICE :countries PARAMS(?a AS "code") { }';
  for (const [text, fault] of [
    [`ASK { VALUES ?a { "AT" } ${first}\nSERVICE :countries PARAMS(?a AS "cod") { } }`, /^"cod"$/],
    [`ASK { VALUES ?a { "AT" } ${first}\nSERVICE :countries PARAMS(?code AS "code") { } }`, /^\?code$/],
    ['ASK {\n?s\u00a0?p ?o }', /^\u00a0$/],
  ]) {
    await write(text);
    await sees('.line:nth-child(2) .fault', fault);
  }
  await write('ASK { BIND("😀" AS ?e) SERVICE :airports { ?a :citty ?c } }');
  await sees('#highlighted .unknown', /^:citty$/);
  await shot('unknown');
  await page.getByRole('button', { name: 'Use :city' }).click();
  assert.match(await query(), /\?a :city \?c/);
  await run('ASK {}');
  await sees('.fault, #notices .notice', /^$/);
});

visit('puts a clause where the query can take it', '/', async ({ page, sees, write, query, shot }) => {
  const clause = 'SERVICE :routes { ?s ?p ?o }';
  for (const [before, after] of [
    ['', `SELECT * WHERE { ${clause} } LIMIT 100`],
    ['SELECT * {\nVALUES ?a {‸\n1 }\n}', `SELECT * { VALUES ?a { 1 } ${clause} }`],
    ['CONSTRUCT {‸\n?s ?p ?o\n} WHERE {\n}', `CONSTRUCT { ?s ?p ?o } WHERE { ${clause} }`],
    ['ASK { SERVICE‸ }', `ASK { ${clause} }`],
    ['SELECT ?s‸', `SELECT ?s WHERE { ${clause} }`],
    ['ASK {\nSERVICE :fares {‸\n}\n}', `ASK { SERVICE :fares { } ${clause} }`],
  ]) {
    await write(before);
    await page.locator('.member').first().click();
    assert.equal((await query()).replace(/\s+/g, ' ').trim(), after);
  }
  await write('');
  await page.locator('.holdings summary').first().click();
  await page.locator('.term', { hasText: ':km' }).click();
  await page.locator('.term', { hasText: ':to' }).click();
  assert.match(await query(), /SERVICE :routes \{ \?s :km \?km ; :to \?to \}/);
  await shot('terms');
  await page.fill('#member-filter', 'capital');
  await sees('#members > li:not([hidden]) :is(strong, .term code)', /^:countries\|:capital$/);
  await page.fill('#member-filter', 'nothing');
  assert.ok(await page.isVisible('#no-member'));

  await page.click('#show-links');
  await shot('links');
  await page.locator('.edge text', { hasText: ':route' }).first().click();
  assert.match(await query(), /SERVICE \S*fares.*SERVICE \S*routes/s);
  await page.click('#run');
  await sees('#status', /^Complete[1-9]/);
});

visit('edits a thousand lines in single steps', '/', async ({ page, sees, query, press }) => {
  const text = `ASK {\n${'?s ?p ?o .\n'.repeat(1000)}`;
  await page.evaluate((query) => (location.hash = new URLSearchParams({ query })), text);
  await eventually(async () => assert.equal(await query(), text));
  await press('PageDown');
  await sees('#caret', /^Line [1-9]\d,/);
  await page.evaluate(() => addEventListener('input', () => (document.title = 'a slow edit, line by line')));
  await press('Control+a', 'Tab', 'Control+/');
  assert.ok((await query()).startsWith('  # ASK {\n  # ?s'));
  await press('Control+z', 'Control+z');
  assert.equal(await query(), text);
  await press('Control+Shift+z');
  assert.ok((await query()).startsWith('  ASK {\n  ?s'));
});

visit('says why a query is not checked', '/small/', async ({ page, sees, write }) => {
  await write(`ASK { ${' '.repeat(100)} }`);
  await sees('#verdict', /not checked.*100 bytes/);
  await page.route('**/workbench/*', (route) => route.abort());
  await write('ASK {}');
  await sees('#verdict', /not checked: The connection/);
  await page.click('#recheck');
  await sees('.health', /^(unknown\|?){5}$/);
});
