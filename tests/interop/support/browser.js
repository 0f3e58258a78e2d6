// Drives the live board in the Chromium on PATH.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { eventually } from './eventually.js';

export function launchBrowser() {
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
    .find(existsSync);
  if (!executablePath) throw new Error('the browser tests need chromium on PATH');
  return chromium.launch({ executablePath });
}

/** One visitor's tab, with all that it has received. */
export class Visitor {
  /** Each WebSocket message: a string for text, a Buffer for binary. */
  messages = [];
  /** Uncaught errors, warnings, and requests to anywhere but the server. */
  faults = [];

  /** Resolves once the page has loaded. `device` holds Playwright's context options. */
  static async open(browser, server, query, device = {}) {
    const context = await browser.newContext({ viewport: { width: 1100, height: 700 }, ...device });
    const visitor = new Visitor(await context.newPage(), server.url);
    await visitor.page.goto(`${server.url}/?${new URLSearchParams(query)}`);
    return visitor;
  }

  constructor(page, origin) {
    this.page = page;
    page.on('pageerror', (error) => this.faults.push(error.stack));
    page.on('console', (message) => {
      if (message.type() === 'warning') this.faults.push(message.text());
    });
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== origin) this.faults.push(request.url());
    });
    page.on('websocket', (socket) => {
      socket.on('framereceived', ({ payload }) => this.messages.push(payload));
    });
  }

  leave() {
    return this.page.context().close();
  }

  /** Waits until the elements that match `selector` hold exactly `texts`, in any order. */
  sees(selector, ...texts) {
    return eventually(async () => {
      assert.deepEqual((await this.page.locator(selector).allTextContents()).sort(), texts.sort());
    });
  }

  /** Waits until the only other cursor in view is drawn at this point of the board. */
  seesCursorAt(x, y) {
    return eventually(async () => {
      const cursors = this.page.locator('#cursors .cursor');
      const places = await cursors.evaluateAll((all) => all.map(({ style }) => style.translate));
      assert.deepEqual(places, [`${x}px ${y}px`]);
    });
  }

  /** Where a point of the board is in the window. */
  async onScreen(x, y) {
    const board = await this.page.locator('#board').boundingBox();
    return [board.x + x, board.y + y];
  }

  async pointAt(x, y) {
    await this.page.mouse.move(...(await this.onScreen(x, y)), { steps: 4 });
  }

  /** The schema bytes seen on a topic, read without the page's own decoder. */
  schemasOn(topic) {
    const announcement = this.messages
      .filter((message) => typeof message === 'string')
      .map((text) => JSON.parse(text))
      .find((message) => message.type === 'wire-id' && message.topic === topic);
    const frames = this.messages.filter(
      (message) => Buffer.isBuffer(message) && topicIdOf(message) === announcement?.id,
    );
    return [...new Set(frames.map((frame) => frame[1]))];
  }
}

function topicIdOf(frame) {
  assert.equal(frame[0], 0x03);
  const last = frame.findIndex((byte, index) => index >= 2 && byte < 0x80);
  return frame.subarray(2, last + 1).reduceRight((id, byte) => id * 0x80 + (byte & 0x7f), 0);
}
