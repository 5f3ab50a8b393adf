// What the cases do with a page. FEDQUERY_CASES is a pattern for the names of those to run. If FEDQUERY_SCREENSHOTS
// names a folder, each state is saved there in both themes.

const assert = require('node:assert/strict');
const { mkdtemp, readdir, readFile, rm } = require('node:fs/promises');
const { tmpdir } = require('node:os');
const { after, before, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { chromium, firefox } = require('playwright-core');

const { BROWSER, SITE, FEDQUERY_CASES = '', FEDQUERY_SCREENSHOTS } = process.env;
const isFirefox = /firefox/.test(BROWSER);
const [desk, phone] = [{ width: 1360, height: 860 }, { width: 390, height: 800 }];
let browser, downloadsPath;

before(async () => {
  // Playwright turns background networking off itself. These settings keep the browsers from looking up any name.
  const args = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  downloadsPath = await mkdtemp(`${tmpdir()}/workbench-`);
  const firefoxUserPrefs = {
    'network.dns.disabled': true, 'dom.events.testing.asyncClipboard': true, 'browser.download.folderList': 2,
    'browser.download.dir': downloadsPath, 'browser.download.alwaysOpenPanel': false,
  };
  browser = await (isFirefox ? firefox.launch({ channel: 'moz-firefox', executablePath: BROWSER, firefoxUserPrefs, downloadsPath })
    : chromium.launch({ executablePath: BROWSER, args, ignoreDefaultArgs: ['--hide-scrollbars'] }));
});
after(async () => {
  await browser.close();
  await rm(downloadsPath, { recursive: true, force: true });
});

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

/** Playwright hears nothing of a download in Firefox, so the file is taken from the folder. */
async function takeDownload() {
  const names = await readdir(downloadsPath);
  assert.equal(names.length, 1);
  const content = await readFile(`${downloadsPath}/${names[0]}`, 'utf8');
  assert.ok(content && !names[0].endsWith('.part'));
  await rm(`${downloadsPath}/${names[0]}`);
  return [names[0], content];
}

/** Works a switch of the members that can hang or be down. */
const control = async (name) => (await fetch(`${SITE}/controls/${name}`)).text();

function userOf(page) {
  const texts = (selector) => page.locator(selector).allTextContents();
  const user = {
    page,
    texts,
    query: () => page.inputValue('#text'),
    type: (text) => page.keyboard.type(text),
    press: async (...keys) => { for (const key of keys) await page.keyboard.press(key); },
    sees: (selector, pattern) => eventually(async () => assert.match((await texts(selector)).join('|'), pattern)),
    rows: () => page.$$eval('.grid .body > div', (rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent))),
    column: (i, wanted) => eventually(async () => assert.deepEqual((await user.rows()).map((row) => row[i]), wanted)),
    copied: (wanted) => eventually(async () => assert.ok(await page.evaluate(() => navigator.clipboard.readText()) === wanted)),
    /** Replaces the query, with the caret at "‸". */
    async write(text) {
      await page.fill('#text', text.replace('‸', ''));
      if (text.includes('‸')) await page.$eval('#text', (field, at) => field.setSelectionRange(at, at), text.indexOf('‸'));
    },
    async run(query, outcome = /^Complete$/) {
      await user.write(query);
      await page.keyboard.press('Control+Enter');
      await user.sees('#outcome', outcome);
    },
    async saved(act) {
      if (isFirefox) return act().then(() => eventually(takeDownload));
      const [file] = await Promise.all([page.waitForEvent('download'), act()]);
      return [file.suggestedFilename(), await readFile(await file.path(), 'utf8')];
    },
    async download(format) {
      await page.click('#download');
      return user.saved(() => page.getByRole('menuitem', { name: format }).first().click());
    },
    async shot(state) {
      for (const colorScheme of FEDQUERY_SCREENSHOTS ? ['dark', 'light'] : []) {
        await page.evaluate((scheme) => (document.documentElement.style.colorScheme = scheme), colorScheme);
        await page.screenshot({ path: `${FEDQUERY_SCREENSHOTS}/${state}-${colorScheme}.png` });
      }
    },
  };
  return user;
}

/** A case in a fresh profile. It also fails on an exception in a page, a breach of its policy, or a request elsewhere. */
function visit(name, path, act, { viewport = desk } = {}) {
  if (!new RegExp(FEDQUERY_CASES).test(name)) return;
  test(name, async () => {
    const context = await browser.newContext({ viewport, permissions: isFirefox ? [] : ['clipboard-read', 'clipboard-write'] });
    const faults = [];
    const open = async (address = SITE + path) => {
      const page = await context.newPage();
      page.on('pageerror', (error) => faults.push(error.stack));
      page.on('console', (message) => message.type() === 'error' && !/status of [45]\d\d|net::/.test(message.text()) && faults.push(message.text()));
      page.on('request', (request) => request.url().replace(/^blob:/, '').startsWith(SITE + (/^blob:/.test(request.url()) ? '' : path))
        || faults.push(`a request to ${request.url()}`));
      await page.goto(address);
      const user = { ...userOf(page), open };
      if (path !== '/locked/') await user.sees('.holdings summary', /^(?!.*Reading).+/);
      return user;
    };
    try {
      const user = await open();
      await act(user);
      assert.equal(await user.page.title(), 'fedquery workbench');
    } finally {
      await context.close();
      await control('release');
      await control('up');
      assert.deepEqual(faults, []);
    }
  });
}

module.exports = { assert, control, eventually, phone, visit };
