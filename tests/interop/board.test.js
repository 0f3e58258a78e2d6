// The live board in a real browser, against the real server.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after, before, describe, test } from 'node:test';
import WebSocket from 'ws';
import { launchBrowser, Visitor } from './support/browser.js';
import { eventually } from './support/eventually.js';
import { serve } from './support/server.js';

const ROSTER = '#roster .name';
const TYPISTS = '#roster .typing .name';
const CURSORS = '#cursors .name';
const SPEECH = '#cursors .says';
const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true };

describe('the live board', () => {
  let browser;
  before(async () => {
    browser = await launchBrowser();
  });
  after(() => browser?.close());

  /** Opens a tab that closes with test `t`, and fails `t` if the page has had a fault. */
  async function visit(t, server, query, device) {
    const visitor = await Visitor.open(browser, server, query, device);
    t.after(async () => {
      await visitor.leave();
      assert.deepEqual(visitor.faults, []);
    });
    return visitor;
  }

  async function meet(t, server, query = {}) {
    const ann = await visit(t, server, { name: 'Ann', ...query });
    const bo = await visit(t, server, { name: 'Bo', ...query });
    await ann.sees(ROSTER, 'Ann', 'Bo');
    await bo.sees(ROSTER, 'Ann', 'Bo');
    return [ann, bo];
  }

  for (const [form, query, schemas] of [
    ['JSON', { schema: 0 }, []],
    ['schema 2', { schema: 2 }, [2]],
    ['schema 4, the default', {}, [4]],
  ]) {
    test(`two pages see each other arrive, move and leave, over ${form}`, async (t) => {
      const [ann, bo] = await meet(t, await serve(t), query);
      for (const [mover, watcher, name] of [
        [ann, bo, 'Ann'],
        [bo, ann, 'Bo'],
      ]) {
        await mover.pointAt(200, 150);
        await watcher.seesCursorAt(200, 150);
        await mover.pointAt(520, 410);
        await watcher.seesCursorAt(520, 410);
        await watcher.sees(CURSORS, name);
        assert.deepEqual(watcher.schemasOn('__cursor:board'), schemas);
      }
      await bo.leave();
      await ann.sees(ROSTER, 'Ann');
      await ann.sees(CURSORS);
    });
  }

  test('typing shows, outlasts a heartbeat, and clears', async (t) => {
    const server = await serve(t, '--transient', 'typing', '--heartbeat', '300');
    const [ann, bo] = await meet(t, server);
    await ann.pointAt(300, 300);
    await ann.page.keyboard.type('Hello, Bo');
    await bo.sees(TYPISTS, 'Ann');
    await bo.sees(SPEECH, 'Hello, Bo');

    const repeats = () => bo.messages.filter((message) => message.includes('Hello, Bo')).length;
    await eventually(() => assert.ok(repeats() >= 2));

    await ann.page.keyboard.press('Escape');
    await eventually(() => assert.ok(bo.messages.some((text) => text.includes('"typing":false'))));
    await bo.sees(TYPISTS);
    await bo.sees(SPEECH, '');
  });

  test('the server culls by the viewport that the page reports', async (t) => {
    const server = await serve(t, '--viewport');
    assert.equal((await server.stats()).cursor.viewportsReported, 0);
    const [ann, bo] = await meet(t, server);
    await eventually(async () => assert.equal((await server.stats()).cursor.viewportsReported, 2));
    await ann.sees('#counters dt:text("Viewports reported") + dd', '2');

    const goFar = (visitor) =>
      visitor.page.locator('#viewport').evaluate((v) => v.scroll(2500, 2000));
    await goFar(bo);
    let step = 0;
    await eventually(async () => {
      await bo.pointAt(2700 + (++step % 50), 2200);
      assert.ok((await server.stats()).cursor.culledEntriesDropped > 0);
    });
    await bo.pointAt(2800, 2300);
    await goFar(ann);
    await ann.seesCursorAt(2800, 2300);
  });

  test('markup in a name, a room or a message stays text', async (t) => {
    const server = await serve(t);
    const markup = '<img src=x onerror=alert(1)>&amp;"';
    const room = '<b>room</b>';
    const ann = await visit(t, server, { name: 'Ann', room });
    const eve = await visit(t, server, { name: markup, room });
    await eve.pointAt(300, 300);
    await eve.page.fill('#chat', markup);
    await ann.sees(SPEECH, markup);
    await ann.sees(CURSORS, markup);
    await ann.sees(ROSTER, 'Ann', markup);
    await ann.sees('#room', room);
    for (const { page } of [ann, eve]) assert.equal(await page.locator('b, [src=x]').count(), 0);
  });

  test('a peer with awkward keys and data does no harm', async (t) => {
    const server = await serve(t);
    const ann = await visit(t, server, { name: 'Ann' });
    const peer = new WebSocket(server.socketUrl({ id: '__proto__', name: 'constructor' }));
    await once(peer, 'open');
    const send = (type, rest) => peer.send(JSON.stringify({ type, topic: 'board', ...rest }));
    send('subscribe');
    send('cursor-snapshot');
    send('presence-update', { fields: { typing: { toString: 1 } } });
    send('cursor', { data: { x: 'left', y: null } });
    await ann.sees(ROSTER, 'Ann', 'constructor');
    send('cursor', { data: { x: 10.5, y: 20, tool: 'pen' } });
    await ann.seesCursorAt(10.5, 20);
    peer.close();
    await ann.sees(ROSTER, 'Ann');
  });

  test('a new name reaches the others and outlasts a reload', async (t) => {
    const [ann, bo] = await meet(t, await serve(t));
    await ann.pointAt(300, 300);
    await ann.page.fill('#name', ' Zoë 🦊 ');
    await ann.page.press('#name', 'Enter');
    await bo.sees(ROSTER, 'Bo', 'Zoë 🦊');
    await bo.sees(CURSORS, 'Zoë 🦊');
    await ann.page.reload();
    await ann.sees(ROSTER, 'Bo', 'Zoë 🦊');
  });

  test('pages say that they are offline, and meet again after a restart', async (t) => {
    const server = await serve(t);
    const [ann, bo] = await meet(t, server);
    await ann.pointAt(300, 300);
    await bo.seesCursorAt(300, 300);
    await server.signal('SIGKILL');
    await bo.page.getByText(/^Offline, retrying in \d+ s$/).waitFor();
    await ann.pointAt(400, 200);
    await serve(t, '--port', server.port);
    await bo.seesCursorAt(400, 200);
    await bo.sees('#status', 'Live');
    await bo.sees(ROSTER, 'Ann', 'Bo');
  });

  test('a page waits as long as a server that shuts down advises', async (t) => {
    const server = await serve(t);
    const ann = await visit(t, server, { name: 'Ann' });
    await ann.sees(ROSTER, 'Ann');
    await ann.page.evaluate(() => {
      Math.random = () => 0.7;
    });
    await server.stop();
    await ann.page.getByText(/^Server restarting, retrying in [2-4] s$/).waitFor();
    await serve(t, '--port', server.port);
    await ann.sees('#status', 'Live');
  });

  test('a room name that the server refuses is explained', async (t) => {
    const ann = await visit(t, await serve(t), { room: '__private' });
    await ann.sees('#status', 'Not a valid room name');
  });

  test('one tab sees the bots, and the meter follows the chosen schema', async (t) => {
    const ann = await visit(t, await serve(t, '--bots', '8'), { name: 'Ann' });
    await ann.page.locator('#cursors .cursor').first().waitFor({ state: 'attached' });
    await eventually(async () => {
      assert.ok(Number.parseInt(await ann.page.textContent('#saving'), 10) > 50);
    });
    await ann.page.getByLabel('JSON').check();
    await ann.sees('#form-in-use', 'Positions arrive as JSON text.');
    await ann.sees('#saving', '0%');
  });

  test('a phone points by tap and by drag, pans by the map, and opens the panel', async (t) => {
    const server = await serve(t);
    const ann = await visit(t, server, { name: 'Ann' });
    const mina = await visit(t, server, { name: 'Mina' }, PHONE);
    await mina.page.touchscreen.tap(...(await mina.onScreen(120, 400)));
    await ann.seesCursorAt(120, 400);

    const devtools = await mina.page.context().newCDPSession(mina.page);
    const touch = (type, ...points) =>
      devtools.send('Input.dispatchTouchEvent', {
        type,
        touchPoints: points.map(([x, y]) => ({ x, y })),
      });
    await touch('touchStart', await mina.onScreen(120, 400));
    await touch('touchMove', await mina.onScreen(220, 480));
    await touch('touchEnd');
    await ann.seesCursorAt(220, 480);

    await mina.page.tap('#minimap');
    const [x, y] = await mina.onScreen(2000, 1500);
    assert.ok(x > 0 && x < PHONE.viewport.width && y > 0 && y < PHONE.viewport.height);

    assert.equal(await mina.page.isVisible('#roster'), false);
    await mina.page.tap('#panel-toggle');
    assert.equal(await mina.page.isVisible('#roster'), true);
  });
});
