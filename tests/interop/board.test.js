// The live board in real browsers, against the real server.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import {
  boardUrl,
  bystander,
  CURSORS,
  canRead,
  holdMessages,
  inkAt,
  inWindow,
  isInside,
  onlyCursor,
  overlap,
  pointAt,
  ROSTER,
  SPEECH,
  seesCursorAt,
  TYPISTS,
} from './support/board.js';
import { inEachBrowser, LANDSCAPE, PHONE, Visitor } from './support/browser.js';
import { eventually } from './support/eventually.js';
import { unreliableNetwork } from './support/network.js';
import { serve } from './support/server.js';

inEachBrowser('the live board', (visit) => {
  async function arrive(t, server, query, { device, hash } = {}) {
    const visitor = await visit(t, boardUrl(server, query, hash), device);
    await visitor.sees('#status', 'Live');
    return visitor;
  }

  test('pages see each other arrive, move, draw, react, hide and leave', async (t) => {
    const server = await serve(t);
    const ann = await arrive(t, server, { name: 'Ann' });
    const bo = await arrive(t, server, { name: 'Bo' });
    await ann.sees(ROSTER, 'Ann', 'Bo');
    await pointAt(bo, 520, 410);
    await seesCursorAt(ann, 520, 410);
    await ann.sees(CURSORS, 'Bo');

    await bo.click('[value=pen]');
    await bo.click('[title=Green]');
    await pointAt(bo, 300, 450);
    await bo.page.mouse.down();
    await eventually(async () => assert.ok((await inkAt(bo, 300, 450))[3] > 0, 'no dot'));
    await seesCursorAt(ann, 300, 450);
    await pointAt(bo, 400, 450);
    await seesCursorAt(ann, 400, 450);
    assert.deepEqual(await inkAt(ann, 370, 450), [0x47, 0x82, 0x1a, 255]);
    assert.equal(await ann.page.$eval('#cursors use', ({ href }) => href.baseVal), '#pen');
    await bo.page.mouse.up();
    await ann.reads('#form-in-use', /^Five bytes a move/);
    await eventually(async () => assert.equal((await server.stats()).cursor.sharedSubscribers, 2));

    const hasShown = await ann.watch('#reactions');
    await bo.click('[value="🎉"]');
    await hasShown(/🎉/);

    await bo.page.evaluate(() => {
      const leaving = new PointerEvent('pointerleave', { pointerType: 'mouse' });
      document.documentElement.dispatchEvent(leaving);
    });
    await ann.sees(CURSORS);
    await bo.leave();
    await ann.sees(ROSTER, 'Ann');
  });

  test('a cursor is exact five million away, at 64 times zoom', async (t) => {
    const server = await serve(t);
    const cy = await bystander(t, server);
    const ann = await arrive(t, server, {}, { hash: '#5000000,5000000,64' });
    const [{ width, height }] = await ann.boxes('#viewport');
    await pointAt(ann, width / 2 + 17, height / 2 - 1);
    const there = { x: 5000000 + 17 / 64, y: 5000000 - 1 / 64 };
    await onlyCursor(cy, (data) => assert.deepEqual(data, there));
    cy.move('board', { x: 5000000.25, y: 5000001 });
    await seesCursorAt(ann, width / 2 + 16, height / 2 + 64);
  });

  test('Back and Forward return to both ends of a link on the board', async (t) => {
    const ann = await arrive(t, await serve(t), {});
    const shows = (selector) =>
      eventually(async () => assert.ok((await ann.boxes(selector))[0].width > 0, selector));
    await ann.click('.welcome [href^="#"]');
    await shows('.remote');
    await ann.page.evaluate(() => history.back());
    await shows('.welcome');
    await ann.page.evaluate(() => history.forward());
    await shows('.remote');
  });

  test('a message can be read, wherever its cursor is and whenever one comes', async (t) => {
    const server = await serve(t, '--transient', 'typing');
    const ann = await arrive(t, server, { name: 'Ann' });
    const bo = await arrive(t, server, { name: 'Bo' });
    for (const visitor of [ann, bo]) await holdMessages(visitor);

    await bo.page.keyboard.type('Me');
    await ann.page.keyboard.type('Keys');
    await canRead(bo, 'Keys');
    await bo.sees(TYPISTS, 'Ann', 'Bo');
    await bo.page.keyboard.press('Escape');
    await ann.sees(SPEECH);

    const [chat] = await ann.boxes('#chat');
    await ann.page.mouse.move(chat.x + 40, chat.y - 12);
    await ann.click('#chat');
    await ann.fill('#chat', 'Over the box');
    await canRead(bo, 'Over the box');

    await pointAt(ann, 775, 200);
    await ann.fill('#chat', 'At the very right edge');
    await ann.page.keyboard.press('Enter');
    await canRead(bo, 'At the very right edge');
    await bo.sees(TYPISTS);

    await bo.page.reload();
    await canRead(bo, 'At the very right edge');
  });

  test('someone who is out of view is reached by their dot, and by their name', async (t) => {
    const server = await serve(t, '--viewport');
    const cy = await bystander(t, server);
    const ann = await arrive(t, server, { name: 'Ann' });
    cy.move('board', { x: 300, y: 300, color: '#00ff00' });
    await seesCursorAt(ann, 300, 300);
    cy.move('board', { x: 1500, y: 300, color: '#00ff00' });
    await ann.sees(CURSORS);
    cy.move('board', { x: 3000, y: 1800, color: '#00ff00' });

    const [map] = await ann.boxes('#minimap');
    const findDot = () =>
      ann.page.evaluate(() => {
        const canvas = document.querySelector('#minimap');
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
        copy.drawImage(canvas, 0, 0);
        const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
        const at = new Uint32Array(data.buffer).indexOf(0xff00ff00);
        return { x: at % canvas.width, y: Math.floor(at / canvas.width) };
      });
    const dot = await eventually(async () => {
      const found = await findDot();
      assert.ok(found.x > 0.7 * map.width && found.y > 0.5 * map.height, 'the dot is frozen');
      await ann.page.evaluate(
        () => new Promise((done) => setTimeout(requestAnimationFrame, 500, done)),
      );
      assert.deepEqual(await findDot(), found, 'the dot is still on its way');
      return found;
    });
    const [{ width, height }] = await ann.boxes('#viewport');
    await ann.page.mouse.click(map.x + dot.x, map.y + dot.y);
    await seesCursorAt(ann, width / 2, height / 2);

    await ann.click('#home');
    await ann.sees(CURSORS);
    cy.move('board', { x: -7e6, y: 9e6 });
    await ann.click('#roster [data-key=cy] button');
    await seesCursorAt(ann, width / 2, height / 2);
    assert.equal((await server.stats()).cursor.viewportsReported, 1);
  });

  test('a duplicated tab is another person, and a reload is not', async (t) => {
    const server = await serve(t);
    const cy = await bystander(t, server);
    const names = () => Object.entries(cy.roster('board')).map(([id, { name }]) => [name, id]);
    const ann = await arrive(t, server, { name: 'Ann' });
    const opened = new Promise((resolve) => ann.page.once('popup', resolve));
    await ann.page.evaluate(() => void window.open(location.href));
    const copy = new Visitor(t, await opened);
    await copy.sees(ROSTER, 'Ann', 'Ann', 'CY');
    await copy.fill('#name', ' Zoë 🦊 ');
    await copy.page.keyboard.press('Enter');
    await copy.sees(ROSTER, 'Ann', 'Zoë 🦊', 'CY');
    await copy.fill('#chat', 'Only me');
    await eventually(() => {
      const talking = Object.values(cy.roster('board')).filter(({ says }) => says);
      assert.deepEqual(
        talking.map(({ name }) => name),
        ['Zoë 🦊'],
      );
    });

    const before = names().sort();
    await copy.page.reload();
    await copy.sees(ROSTER, 'Ann', 'Zoë 🦊', 'CY');
    await eventually(() => assert.deepEqual(names().sort(), before));
  });

  test('a reload ends a message, though the server still holds the old socket', async (t) => {
    const server = await serve(t);
    const network = await unreliableNetwork(t, server);
    const cy = await bystander(t, server);
    const ann = await arrive(t, network, { name: 'Ann' });
    const messages = () => Object.values(cy.roster('board')).flatMap(({ says }) => says ?? []);
    await holdMessages(ann);
    await ann.fill('#chat', 'Cut off');
    await eventually(() => assert.deepEqual(messages(), ['Cut off']));
    network.drop();
    await ann.page.reload();
    await eventually(() => assert.deepEqual(messages(), []));
    assert.equal((await server.stats()).hub.connections, 3);
  });

  test('a hidden tab hides its cursor, stays in the room, and is right on its return', async (t) => {
    const server = await serve(t);
    const cy = await bystander(t, server);
    const ann = await arrive(t, server, { name: 'Ann' });
    await pointAt(ann, 200, 400);
    await onlyCursor(cy, (data) => assert.deepEqual(data, { x: 200, y: 400 }));
    const inFront = await ann.page.browser().newPage();
    await inFront.bringToFront();
    await eventually(async () => assert.ok(await ann.page.evaluate(() => document.hidden)));
    await onlyCursor(cy, (data) => assert.equal(data, null));
    cy.move('board', { x: 500, y: 300 });
    await inFront.close();
    await ann.page.bringToFront();
    await seesCursorAt(ann, 500, 300);
    await ann.sees(ROSTER, 'Ann', 'CY');
  });

  test('names and rooms that will not do are explained, and markup stays text', async (t) => {
    const server = await serve(t);
    const markup = '<img src=x onerror=alert(1)>&amp;"';
    const ann = await arrive(t, server, { name: markup });
    const eve = await bystander(t, server, '__proto__');
    eve.send({ type: 'rename', name: '\u200b\u3164 ' });
    eve.update('board', { says: markup, typing: { toString: 1 }, color: 'url(//x)' });
    eve.move('board', { x: 'left', y: null });
    await ann.sees(ROSTER, markup, 'Anonymous');
    eve.move('board', { x: 10, y: 20, tool: 'constructor', color: 7, down: true });
    await canRead(ann, markup);
    assert.deepEqual(await ann.texts('[src=x]'), []);

    for (const name of ['   ', '\u200b\u200d']) {
      await ann.fill('#name', name);
      await ann.page.keyboard.press('Enter');
      await ann.reads('#name-error', /at least one visible character/);
    }

    for (const room of ['<b>café</b>', 'x'.repeat(9000)]) {
      await ann.page.goto(boardUrl(server, { room }));
      await ann.sees('#status', 'Not a valid room name');
      await ann.reads('#notice-help', /up to 256 characters/);
      await ann.sees('#room', room);
    }
    await ann.click('#notice button');
    await ann.sees('#status', 'Live');
  });

  test('a full room says so, and lets one in when someone leaves', async (t) => {
    const server = await serve(t, '--max-members', '1');
    const cy = await bystander(t, server);
    const ann = await visit(t, boardUrl(server, { name: 'Ann' }));
    await ann.sees('#notice-title', 'This room is full');
    cy.socket.close();
    await ann.sees('#status', 'Live');
    await ann.sees(ROSTER, 'Ann');
  });

  test('the meter follows the chosen schema, and a half-typed name stays', async (t) => {
    const ann = await arrive(t, await serve(t, '--bots', '8'), { name: 'Ann' });
    await ann.reads('#saving', /^[5-9]\d%$/);
    await ann.fill('#name', 'Annab');
    await ann.click('[name=schema][value="4"]');
    await ann.reads('#form-in-use', /^Schema 4/);
    await ann.click('[name=schema][value="0"]');
    await ann.sees('#form-in-use', 'Positions arrive as JSON text.');
    await ann.sees('#saving', '0%');
    assert.equal(await ann.page.evaluate(() => document.querySelector('#name').value), 'Annab');
    await ann.click('#server summary');
    await ann.reads('#counters dd', /^[1-9]/);
  });

  test('the keyboard alone moves, zooms and picks a tool', async (t) => {
    const server = await serve(t);
    const cy = await bystander(t, server);
    const ann = await arrive(t, server, {});
    const [{ width, height }] = await ann.boxes('#viewport');
    for (const key of ['ArrowRight', 'PageUp', 'ArrowDown']) await ann.page.keyboard.press(key);
    await ann.sees('#home', '200%');
    await ann.page.focus('[value=point]');
    await ann.page.keyboard.press('ArrowRight');
    const wanted = { x: width / 2 + 40, y: height / 2 + 20, tool: 'pen' };
    await onlyCursor(cy, (data) => assert.deepEqual(data, wanted));
  });

  test('a phone talks, taps, drags and pinches, and has room for its controls', async (t) => {
    const server = await serve(t);
    const cy = await bystander(t, server);
    const mina = await arrive(t, server, { name: 'Mina' }, { device: PHONE });
    const { touchscreen } = mina.page;
    await holdMessages(mina);
    await mina.tap('#chat');
    await mina.page.keyboard.type('Hi');
    await onlyCursor(cy, ({ x }) => assert.equal(x, 380));
    await touchscreen.tap(...(await inWindow(mina, 90, 360)));
    await onlyCursor(cy, (data) => assert.deepEqual(data, { x: 190, y: 760 }));

    cy.move('board', { x: 190, y: 760 });
    cy.update('board', { says: 'A message that is rather wide for a phone' });
    await canRead(mina, 'A message that is rather wide for a phone');
    const first = await touchscreen.touchStart(...(await inWindow(mina, 90, 360)));
    await first.move(...(await inWindow(mina, 150, 400)));
    await seesCursorAt(mina, 150, 400);
    const second = await touchscreen.touchStart(...(await inWindow(mina, 200, 400)));
    await second.move(...(await inWindow(mina, 250, 400)));
    await mina.sees('#home', '95%');
    await second.end();
    await first.end();

    for (const device of [PHONE, LANDSCAPE]) {
      await mina.emulate(device);
      const [[viewport], controls] = [
        await mina.boxes('#viewport'),
        await mina.boxes('#controls > *'),
      ];
      for (const box of controls) {
        assert.ok(box.width > 0 && isInside(box, viewport));
        assert.equal(controls.filter((other) => overlap(box, other)).length, 1);
      }
    }
    assert.equal((await mina.boxes('#roster'))[0].width, 0);
    await mina.tap('#panel-toggle');
    await eventually(async () => assert.ok((await mina.boxes('#roster'))[0].width > 0));
  });

  test('a phone starts with the whole path of a bot in view, either way up', async (t) => {
    const mina = await arrive(t, await serve(t, '--bots', '1'), {}, { device: PHONE });
    await mina.sees(CURSORS, 'Comet (bot)');
    for (const device of [PHONE, LANDSCAPE]) {
      await mina.emulate(device);
      await mina.page.reload();
      await mina.sees(CURSORS, 'Comet (bot)');
      const [[viewport], [zoom]] = [await mina.boxes('#viewport'), await mina.texts('#home')];
      const scale = Number.parseInt(zoom, 10) / 100;
      // The first bot keeps within 544 by 431 of the origin.
      assert.ok(viewport.width > 544 * scale && viewport.height > 431 * scale);
      assert.ok(isInside((await mina.boxes('#cursors .cursor'))[0], viewport));
    }
  });

  test('a page waits as long as a server advises, and all is back after the restart', async (t) => {
    const server = await serve(t);
    const ann = await arrive(t, server, { name: 'Ann' });
    // Either may be the colour that it starts with.
    for (const color of ['Red', 'Blue']) await ann.click(`[title=${color}]`);
    const hasShown = await ann.watch('#status');
    await ann.page.evaluate(() => {
      Math.random = () => 0.5;
    });
    await server.stop();
    await hasShown(/^Server restarting, retrying in [1-3] s$/m);
    await pointAt(ann, 400, 200);
    const cy = await bystander(t, await serve(t, '--port', server.port));
    await onlyCursor(cy, (data) => assert.deepEqual(data, { x: 400, y: 200, color: '#1570d6' }));
    await eventually(() => assert.ok(Object.values(cy.roster('board')).some(({ color }) => color)));
    await ann.sees('#status', 'Live');
  });

  // These mostly wait, so they do it together.
  describe('over time', { concurrency: true }, () => {
    test('a message that has faded while it was typed is shown by Enter', async (t) => {
      const server = await serve(t);
      const cy = await bystander(t, server);
      const ann = await arrive(t, server, { name: 'Ann' });
      const seen = (says, typing) =>
        eventually(() => {
          const member = Object.values(cy.roster('board')).find(({ name }) => name === 'Ann');
          assert.deepEqual([member?.says, member?.typing], [says, typing]);
        });
      await ann.fill('#chat', 'Slowly');
      await seen('Slowly', true);
      await seen('', false);
      await ann.page.keyboard.press('Enter');
      await seen('Slowly', false);
    });

    test('a server that hangs is soon offline, and its list is marked as stale', async (t) => {
      const server = await serve(t);
      const cy = await bystander(t, server);
      const ann = await arrive(t, server, { name: 'Ann' });
      cy.update('board', { typing: true });
      await ann.sees(TYPISTS, 'CY');
      const thaw = server.freeze();
      await ann.reads('#status', /^Offline/, 30_000);
      await ann.sees('#roster-title', 'Last seen here');
      await ann.sees(ROSTER, 'Ann', 'CY');
      await ann.sees(TYPISTS);
      thaw();
      await ann.sees('#roster-title', 'Here now');
      await ann.sees(TYPISTS, 'CY');
    });

    test('after its network drops silently, a page comes back as one cursor', async (t) => {
      const server = await serve(t);
      const network = await unreliableNetwork(t, server);
      const cy = await bystander(t, server);
      const ann = await arrive(t, network, { name: 'Ann' });
      await pointAt(ann, 100, 400);
      await onlyCursor(cy, (data) => assert.deepEqual(data, { x: 100, y: 400 }));
      network.drop();
      await pointAt(ann, 300, 400);
      await eventually(() => assert.equal(Object.values(cy.cursors('board'))[0].x, 300), 40_000);
      await eventually(async () => assert.equal((await server.stats()).hub.connections, 2));
      await ann.sees('#status', 'Live');
      await ann.sees(CURSORS);
    });
  });
});
