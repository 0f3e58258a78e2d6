// Drives pages in the Chromium and the Firefox on PATH.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, before, describe } from 'node:test';
import puppeteer from 'puppeteer-core';
import { eventually } from './eventually.js';

const BROWSERS = {
  Chromium: {
    programs: ['chromium', 'chromium-browser'],
    browser: 'chrome',
    // It will not start as root with its sandbox.
    args: ['--disable-gpu', '--disable-component-update'].concat(
      process.getuid?.() === 0 ? ['--no-sandbox'] : [],
    ),
  },
  Firefox: {
    programs: ['firefox-esr', 'firefox'],
    browser: 'firefox',
    // It would add waits of its own to each reconnect, for every page of the same host.
    extraPrefsFirefox: { 'network.websocket.delay-failed-reconnects': false },
  },
};

/** How long a busy machine may take to start a browser or load a page. */
const PATIENCE_MS = 120_000;

export const DESKTOP = { width: 1100, height: 700 };
export const PHONE = { width: 360, height: 700, hasTouch: true, isMobile: true };
export const LANDSCAPE = { ...PHONE, width: 700, height: 330 };

/** Firefox reports a socket that fails as if the page had thrown. */
const SOCKET_FAILURE =
  /establish a connection to the server|interrupted while the page was loading/;

/**
 * Declares a suite for each browser, which is skipped if that is not installed. `declare` is given
 * `visit(t, url, device)`, which opens a window that closes with test `t`, and fails `t` if its page
 * has had a fault. The browsers run side by side, since much of their time is spent waiting.
 */
export function inEachBrowser(title, declare) {
  describe(title, { concurrency: true }, () => {
    for (const name of Object.keys(BROWSERS)) inBrowser(name, declare);
  });
}

/** Gives a way to `launch` a browser, and the reason to `skip` if it is not installed. */
export function findBrowser(name) {
  const { programs, ...settings } = BROWSERS[name];
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((folder) => programs.map((program) => join(folder, program)))
    .find(existsSync);
  return {
    skip: !executablePath && `${programs[0]} is not on PATH`,
    launch: (options) =>
      puppeteer.launch({ executablePath, timeout: PATIENCE_MS, ...settings, ...options }),
  };
}

function inBrowser(name, declare) {
  const { skip, launch } = findBrowser(name);
  describe(`in ${name}`, { skip, concurrency: 1 }, () => {
    let browser;
    before(async () => {
      browser = await launch();
    });
    after(() => browser?.close());
    declare(async (t, url, device = DESKTOP) => {
      const visitor = new Visitor(t, await browser.newPage({ type: 'window' }));
      await visitor.emulate(device);
      await visitor.page.goto(url);
      return visitor;
    });
  });
}

/** One visitor's page. */
export class Visitor {
  constructor(t, page) {
    this.page = page;
    const faults = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => SOCKET_FAILURE.test(error.message) || faults.push(error.stack));
    page.on('console', (message) => message.type() === 'warn' && faults.push(message.text()));
    page.on('request', (request) => {
      if (!/^(data:|about:|http:\/\/127\.0\.0\.1:)/.test(request.url())) faults.push(request.url());
    });
    t.after(async () => {
      await this.leave();
      assert.deepEqual(faults, []);
    });
  }

  async emulate(device) {
    try {
      await this.page.setViewport(device);
    } catch (error) {
      // Firefox 140, which Debian 12 has, takes the size but cannot be told an orientation.
      if (!/unknown command emulation\.setScreenOrientation/.test(error.message)) throw error;
      const size = () => this.page.evaluate(() => [innerWidth, innerHeight]);
      await eventually(async () => assert.deepEqual(await size(), [device.width, device.height]));
    }
  }

  async leave() {
    if (!this.page.isClosed()) await this.page.close();
  }

  texts(selector) {
    return this.page.evaluate(
      (wanted) =>
        [...document.querySelectorAll(wanted)].map(({ textContent }) => textContent.trim()),
      selector,
    );
  }

  /** Waits until the elements that match `selector` hold exactly `texts`, in any order. */
  sees(selector, ...texts) {
    return eventually(async () =>
      assert.deepEqual((await this.texts(selector)).sort(), texts.sort()),
    );
  }

  /** Waits until the text of the first element that matches `selector` matches `pattern`. */
  reads(selector, pattern, timeoutMs) {
    return eventually(
      async () => assert.match((await this.texts(selector))[0], pattern),
      timeoutMs,
    );
  }

  /**
   * Notes each text that an element holds from now on, however briefly. It gives a function that
   * waits until one has matched a pattern.
   */
  async watch(selector) {
    const noted = await this.page.evaluateHandle((wanted) => {
      const element = document.querySelector(wanted);
      const texts = [];
      const observer = new MutationObserver(() => texts.push(element.textContent));
      observer.observe(element, { childList: true });
      return texts;
    }, selector);
    return (pattern) =>
      eventually(async () => assert.match((await noted.jsonValue()).join('\n'), pattern));
  }

  /** Where the elements that match `selector` are in the window. */
  boxes(selector) {
    return this.page.evaluate(
      (wanted) =>
        [...document.querySelectorAll(wanted)].map((each) => each.getBoundingClientRect().toJSON()),
      selector,
    );
  }

  async middleOf(selector) {
    const [{ x, y, width, height }] = await this.boxes(selector);
    return [Math.round(x + width / 2), Math.round(y + height / 2)];
  }

  async click(selector) {
    await this.page.mouse.click(...(await this.middleOf(selector)));
  }

  async tap(selector) {
    await this.page.touchscreen.tap(...(await this.middleOf(selector)));
  }

  /** Replaces what is in a text box, as a paste would. */
  fill(selector, text) {
    return this.page.evaluate(
      (wanted, value) => {
        const input = Object.assign(document.querySelector(wanted), { value });
        input.focus();
        input.dispatchEvent(new Event('input'));
      },
      selector,
      text,
    );
  }
}
