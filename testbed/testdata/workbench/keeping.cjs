// Tabs, the history, links, and what the browser keeps.

const { assert, eventually, visit } = require('./user.cjs');

visit('keeps each tab with its answer, and lists the runs', '/', async ({ page, sees, run, query, press, column, shot }) => {
  await sees('.member', /^:routes\S+ m?sSPARQL10 at a time\|:fares\S+ m?sSQL.*TPF.*GraphQL.*\|:countriesnot checkedWeb API10 at a timePARAMScode$/);
  assert.match(await query(), /:from :VIE/);
  await run('# One\nSELECT (1 AS ?n) {}');
  await page.getByRole('button', { name: /What does each cabin/ }).click();
  await sees('#outcome', /^$/);
  await run('SELECT {', /Failed/);
  await page.getByRole('button', { name: 'One', exact: true }).click();
  await column(1, ['1']);
  await page.focus('#text');
  // In Firefox the text went in as several edits.
  await eventually(async () => {
    await press('Control+z');
    assert.match(await query(), /:from :VIE/);
  });
  await page.locator('.query-tab .close').last().click();
  await page.reload();
  await page.click('#show-history');
  await sees('#history li', /^Closed tab.*SELECT \{\|Failed.* m?sSELECT \{\|Complete.* m?s · 1 row# One/);
  await shot('history');
  await page.locator('#history button').last().click();
  assert.equal(await query(), '# One\nSELECT (1 AS ?n) {}');
  assert.equal(await page.locator('.query-tab').count(), 2);
});

visit('loses no draft to a link or another window', '/', async ({ page, sees, write, query, open }) => {
  const text = 'ASK { FILTER("a+b & 100% #ü" != "") }\n';
  await write(text);
  await page.click('#share');
  await sees('#toast', /Link copied/);
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await write('# first');
  const other = await open();
  await other.write('# second');
  await other.page.evaluate((link) => (location.href = link), link);
  await eventually(async () => assert.equal(await other.query(), text));
  await other.sees('#outcome', /^$/);
  await other.page.close();
  await page.reload();
  assert.equal(await query(), '# first');
  await write('# first, again');
  const third = await open(link.replace(/=.*/, '='));
  await third.sees('.query-tab [title]', /^second\|Query\|first, again$/);
  assert.equal(await third.query(), '# first, again');
  await third.write('');
  await third.page.click('#recheck');
  await third.sees('.health', /^(?!.*checking)/);
  assert.equal(await third.query(), '');
});

visit('opens what each version has stored', '/', async ({ page, sees, query }) => {
  const restore = async (version) => {
    await page.evaluate((stored) => {
      for (const area of ['localStorage', 'sessionStorage']) {
        window[area].clear();
        Object.assign(window[area], stored[area]);
      }
    }, require(`./stored-${version}.json`));
    await page.reload();
  };
  await restore(1);
  await sees('#highlighted', /^ASK \{\} # kept$/);
  await page.reload();
  await sees('#highlighted, .query-tab [title]', /^Query\|ASK \{\} # kept$/);
  await page.evaluate((hash) => (location.hash = hash), require('./stored-1.json').link);
  await eventually(async () => assert.equal(await query(), 'ASK { FILTER(1+1 = 2) }'));

  await restore(2);
  await sees('.query-tab [title]', /^Cabins\|two$/);
  assert.equal(await query(), '# two');
  await page.click('#show-history');
  await sees('#history li', /^Complete.*12 ms · 3 rowsSELECT \* \{\}$/);

  // The theme must not wait for the modules.
  await page.route('**/main.js', (route) => route.fulfill({ contentType: 'text/javascript', body: '' }));
  await restore(1);
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), 'rgb(21, 24, 30)');
});

visit('asks for the token', '/locked/', async ({ page, sees, press, download, shot }) => {
  await page.fill('#token', 'wrong');
  await press('Enter');
  await page.locator('#token-refused').waitFor();
  await shot('token');
  await press('Escape');
  await sees('#member-notes', /token/);
  await page.fill('#text', 'SELECT (1 AS ?one) {}');
  await sees('#verdict', /not checked.*token/);
  await page.click('#enter-token');
  await page.getByRole('button', { name: 'Not now' }).click();
  await page.click('#explain');
  await page.fill('#token', 'sesame');
  await press('Enter');
  await sees('#outcome', /Planned/);
  await sees('.member strong', /:routes/);
  await page.click('#run');
  await sees('#outcome', /Complete/);
  assert.equal((await download('TSV'))[1], '?one\n1\n');
  await page.reload();
  await sees('.member strong', /:routes/);
});
