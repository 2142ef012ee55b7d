// A person at a browser, as a test sees them: by what is on the page, and through keys and clicks.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

import { until } from '../../../proto/js/test/server.js';

const SCREENSHOTS = fileURLToPath(new URL('../../../build/screenshots/', import.meta.url));
/** `high` makes pictures that are worth keeping, several times more slowly. */
const QUALITY = process.env.VIEWER_QUALITY ?? 'low';

export function launch() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim(),
    args: [
      '--use-angle=swiftshader',
      '--enable-unsafe-swiftshader',
      '--disable-quic',
      '--disable-gpu-compositing',
      '--disable-accelerated-2d-canvas',
      '--disable-gpu-rasterization',
    ],
  });
}

export class Visitor {
  /** Console errors, uncaught exceptions, and requests to anywhere but the server. */
  faults = [];

  static async arrive(browser, server, token, options) {
    const visitor = new Visitor();
    const page = (visitor.page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options }));
    page.setDefaultTimeout(60000);
    page.on('console', (message) => message.type() === 'error' && visitor.faults.push(message.text()));
    page.on('pageerror', (error) => visitor.faults.push(error.stack));
    // A model's embedded texture is fetched by a blob: URL, which has the page's origin and no host.
    const hostOf = (url) => new URL(url.replace(/^blob:/, '')).host;
    const checkHost = (request) => hostOf(request.url()) === server.address || visitor.faults.push(request.url());
    page.on('request', checkHost).on('websocket', checkHost);
    await page.goto(`http://${server.address}/?quality=${QUALITY}${token ? `#token=${token}` : ''}`);
    return visitor;
  }

  async read(selector) {
    return (await this.page.locator(`${selector} >> visible=true`).allTextContents()).join('\n');
  }

  /** Waits for visible text: a string that it contains, or a pattern that it matches. */
  async sees(selector, wanted) {
    let text;
    const isThere = async () => {
      text = await this.read(selector);
      return typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text);
    };
    await until(`${selector} shows ${wanted}`, isThere).catch((error) => {
      throw new Error(`${error.message}; it shows ${JSON.stringify(text)}, after the faults [${this.faults}]`);
    });
  }

  async holds(key, meanwhile) {
    await this.page.keyboard.down(key);
    await meanwhile();
    await this.page.keyboard.up(key);
  }

  click(name) {
    return this.page.getByRole('button', { name, exact: true }).first().click();
  }

  /** Selects something from the map's list. */
  async find(name) {
    await this.page.fill('#search', name);
    await this.sees('#rows .row:first-child b', name);
    await this.page.click('#rows .row:first-child');
    await this.page.fill('#search', '');
    await this.page.locator('#search').blur();
  }

  /** A PNG of a picture that is drawn from now on, after the half second that a turn of the head can take. */
  async looks(options) {
    const due = await this.page.evaluate('performance.now() + 600');
    await until('it draws', async () => Number(await this.page.getAttribute('#picture', 'data-drawn-at')) > due);
    return this.page.screenshot(options);
  }

  hasTerrain() {
    return this.page.waitForSelector('#picture[aria-busy="false"]');
  }

  async photograph(name) {
    if (QUALITY === 'high') await this.hasTerrain();
    mkdirSync(SCREENSHOTS, { recursive: true });
    await this.looks({ path: `${SCREENSHOTS}${name}.png` });
  }
}
