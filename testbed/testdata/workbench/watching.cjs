// The plan, the timeline and members' health.

const { assert, control, eventually, visit } = require('./user.cjs');

const held = (n) => eventually(async () => assert.equal(Number(await control('held')), n));

visit('shows the plan, and the SQL that a database is sent', '/', async ({ page, sees, texts, press, shot }) => {
  await press('Control+Shift+Enter');
  await sees('#outcome', /Planned/);
  await sees('.step .estimate', /est\. \d/);
  await sees('.step .actual', /^\|*$/);
  await page.locator('.step.asks', { hasText: ':fares' }).click();
  await sees('.about', /What the member is sentSELECT.*FROM "fare"/);
  assert.match((await texts('.about .syntax-comment')).join('|'), /-- \?\d = "economy"/);
  await page.click('#run');
  await sees('#outcome', /Complete/);
  await page.getByRole('button', { name: 'As SPARQL' }).click();
  await sees('.about', /SERVICE :countries PARAMS/);
  await page.click('#chart-tab');
  await page.locator('.holdings summary').nth(1).click();
  await shot('workbench');
});

const fourMembers = `SELECT ?city ?name ?gates {
  SERVICE :routes { [] :from :KEF ; :to ?to }
  SERVICE :airports { ?to :city ?city ; :countryCode ?code }
  SERVICE :countries PARAMS(?code AS "code") { [] :name ?name }
  OPTIONAL { SERVICE :gates { ?to :gates ?gates } }
}`;

visit('names the slow member among four, and shows what its requests carry', '/moody/', async ({ page, sees, run, shot }) => {
  await control('hold?text=VALUES');
  await run(fourMembers, /Running/);
  await sees('#slow:not([hidden])', /Waiting for :gates.* keys? for \?to: :[A-Z]{3}/s);
  await page.click('#show-slow');
  await sees('.band.slow .who', /^:gates.*under way/);
  await sees('.request', /running for .* keys? for \?to: /);
  assert.ok(await page.locator('.band.slow .bar.open').count() > 0);
  await shot('slow');
  await page.getByLabel('Requests to :airports').focus();
  await sees('.request .parameter', /predicate=http:\/\/example.org\/demo\/(city|countryCode)/);
  await page.click('#plan-tab');
  await page.locator('.step.asks', { hasText: ':countries' }).first().click();
  await sees('.sent .cargo', /^(code = "\w\w"\|?){4}$/);
  await shot('slow-plan');
  await page.click('#recheck');
  await sees('#members li:has([title$="gates"]) .health', /^busy$/);
  await sees('#members li:has([title$="towers"]) .health', /m?s$/);
  await control('release');
  await sees('#status', /^Complete4 rows/);
  await sees('#slow:not([hidden])', /The slowest member is :gates/);
  await sees('#members li:has([title$="gates"]) .health', /m?s$/);

  await control('down');
  await page.click('#recheck');
  await sees('#members li:has([title$="towers"])', /down.*switched off/);
});

visit('shows requests that hang in planning or are shared, and asks anew', '/moody/', async ({ page, sees, run, press }) => {
  await control('hold?text=hanging');
  await run('SELECT * { ?s :hanging ?o . ?r :to ?s }', /Running/);
  await held(1);
  await press('Control+.');
  await sees('#outcome', /Cancelled/);
  await page.click('#timeline-tab');
  await page.getByLabel('Requests to :gates').focus();
  await sees('.request .tag', /probe/);

  const hanging = 'SELECT * { SERVICE :gates { ?s :stalling ?o } }';
  await control('hold?text=stalling');
  await run(hanging, /Running/);
  await held(1);
  await page.click('#run');
  await held(2);
  await page.click('#new-tab');
  await run(hanging, /Running/);
  await sees('.request', /shared with another request · running for/);
  await held(2);
});

visit('shows rows as they arrive, and cancels', '/moody/', async ({ page, sees, run, press, shot }) => {
  const waiting = (n) => eventually(async () => assert.equal(await (await fetch(`${process.env.MEMBERS}/waiting`)).json(), n));
  await control('hold?text=VIE');
  await run('SELECT * {\n  { SERVICE :routes { ?s :km ?o } }\n  UNION { SERVICE :stuck { ?s :never ?o } }\n  UNION { SERVICE :gates { VALUES ?s { :VIE :CPH :HEL :ZRH } ?s :gates ?o } }\n}', /Running/);
  await sees('#status', /^Running13 rows · .* requests/);
  await sees('.grid', /9150/);
  await waiting(1);
  const width = () => page.locator('[role="columnheader"]').nth(1).evaluate((header) => header.offsetWidth);
  const [before, grip] = [await width(), await page.locator('.grip').first().boundingBox()];
  await page.mouse.move(grip.x + 4, grip.y + 4);
  await page.mouse.down();
  await page.mouse.move(grip.x + 104, grip.y + 4);
  await page.mouse.up();
  await control('release');
  await sees('#figures', /^17 rows/);
  assert.ok(Math.abs(await width() - before - 100) <= 1);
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
  await sees('#outcome, #notices .notice', /^Complete$/);
});
