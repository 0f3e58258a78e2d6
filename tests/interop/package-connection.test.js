// The browser package's sockets: connecting, silence, reconnecting and the status.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from '../../spec/js/src/index.js';
import { capabilities } from '../../spec/js/src/wire/index.js';
import { tablesOfDefaults } from '../docs/options.js';
import { read, root } from '../docs/pages.js';
import { enter, enterLive, presenceEvent } from './support/fake-network.js';

/** Ends the latest socket, waits for the next, and gives how long that took. */
async function waitAfter({ room, sockets, pass }, code) {
  const count = sockets.length;
  sockets.at(-1).end(code);
  const waitMs = room.status.get().retryAt - Date.now();
  await pass(waitMs - 1);
  assert.equal(sockets.length, count);
  await pass(2);
  assert.equal(sockets.length, count + 1);
  return Math.round(waitMs);
}

test('a connection opens nothing before its first room, and names a bad argument', () => {
  const connection = connect(assert.fail, { WebSocket: assert.fail });
  assert.throws(() => connection.room(7), /name of a room must be a string/);
  connection.close();
  assert.throws(() => connect(), /needs a URL/);
});

test('an option that would bring attempts with no pause, or no such schema, is named', () => {
  const connection = connect(assert.fail, { WebSocket: assert.fail, reconnectInterval: undefined });
  for (const [options, message] of [
    [{ reconnectInterval: 0 }, /reconnectInterval must be above 0, and is 0/],
    [{ reconnectInterval: Number.NaN }, /reconnectInterval .* is NaN/],
    [{ maxReconnectInterval: null }, /maxReconnectInterval .* is null/],
    [{ maxSchema: 5 }, /maxSchema must be 0 to 4, or 128, and is 5/],
    [{ maxSchema: '0' }, /maxSchema .* is "0"/],
  ]) {
    assert.throws(() => connect('/ws', options), message);
    assert.throws(() => connection.reconnect(options), message);
  }
});

test('the README has each option in order, with the default that applies', async (t) => {
  const [{ options }] = tablesOfDefaults(`${root}/spec/js/README.md`);
  const [declared] = /\{object\} Options.*?\*\//s.exec(read(`${root}/spec/js/src/connection.js`));
  assert.deepEqual(
    options.map(([name]) => name),
    declared.match(/(?<=\} \[)\w+/g),
  );
  const defaults = Object.fromEntries(options);

  const entered = await enter(t, undefined, { onError: undefined });
  entered.socket.accept();
  const [{ caps }] = entered.socket.take('hello');
  const codecs = caps.filter((token) => /cursor|presence/.test(token));
  assert.deepEqual(codecs, capabilities(defaults.maxSchema));

  const logger = t.mock.method(console, defaults.onError.replace('console.', ''), () => {});
  entered.socket.say({ type: 'error', code: 'NO' });
  assert.equal(logger.mock.calls[0].arguments[0].code, 'NO');

  const waits = [];
  for (let count = 0; count < 12; count++) waits.push(await waitAfter(entered));
  assert.deepEqual(
    [waits[0], waits.at(-1)],
    [defaults.reconnectInterval, defaults.maxReconnectInterval],
  );
});

test('an endless wait is the longest that a timer can hold', async (t) => {
  const entered = await enterLive(t, {
    reconnectInterval: Infinity,
    maxReconnectInterval: Infinity,
  });
  entered.socket.end();
  assert.equal(entered.room.status.get().retryAt - Date.now(), 2 ** 31 - 1);
});

test('it says hello first, and is live once its subscribe is answered', async (t) => {
  const { socket, status } = await enter(t, 'https://server.test/ws');
  assert.equal(socket.url, 'wss://server.test/ws');
  socket.accept();
  const [hello, ...rest] = socket.take();
  for (const token of ['batch', 'cursor.protocol:5', 'roomwire.cursor:1', 'roomwire.refusals:1']) {
    assert.ok(hello.caps.includes(token), token);
  }
  assert.deepEqual(rest, [
    { type: 'subscribe', topic: 'hall', ref: 1 },
    { type: 'cursor-snapshot', topic: 'hall' },
  ]);
  assert.deepEqual(status(), ['connecting', null]);
  socket.say({ type: 'subscribed', topic: 'hall', ref: 1 });
  assert.deepEqual(status(), ['live', null]);
  assert.deepEqual(socket.take(), [{ type: 'presence-snapshot', topic: 'hall' }]);
});

test('waits grow to five minutes, and start afresh only after a socket has lasted', async (t) => {
  const entered = await enter(t);
  const waits = [];
  for (let count = 0; count < 8; count++) waits.push(await waitAfter(entered));
  assert.deepEqual(waits, [3000, 6600, 14520, 31944, 70277, 154609, 300000, 300000]);
  assert.deepEqual(entered.status(), ['offline', 'UNREACHABLE']);
  entered.sockets.at(-1).admit();
  assert.equal(await waitAfter(entered), 300000);
  entered.sockets.at(-1).admit();
  await entered.pass(5000);
  assert.equal(await waitAfter(entered), 3000);
  assert.deepEqual(entered.status(), ['offline', 'CONNECTION_LOST']);
});

test('a close for too much traffic starts from the sixth wait', async (t) => {
  const entered = await enterLive(t);
  assert.equal(await waitAfter(entered, 4429), 154609);
  assert.deepEqual(entered.status(), ['offline', 'RATE_LIMITED']);
});

test('a shutdown, a replacement and an unknown close code each bring a reconnect', async (t) => {
  const entered = await enterLive(t);
  const waits = [];
  for (const code of [1001, 4409, 4000]) waits.push(await waitAfter(entered, code));
  assert.deepEqual(waits, [3000, 6600, 14520]);
});

test('advice sets the first wait, until it lapses', async (t) => {
  const entered = await enterLive(t);
  entered.socket.say({ type: 'reconnect', afterMs: 700, windowMs: 200 });
  assert.equal(await waitAfter(entered, 1001), 800);
  assert.deepEqual(entered.status(), ['offline', 'RESTARTING']);
  entered.sockets[1].admit();
  entered.sockets[1].say({ type: 'reconnect', windowMs: 200 });
  await entered.pass(5201);
  assert.equal(await waitAfter(entered, 1001), 3000);
});

for (const [code, given, reason] of [
  [1008, '', 'POLICY_VIOLATION'],
  [4401, '', 'UNAUTHENTICATED'],
  [4403, 'banned', 'banned'],
]) {
  test(`close code ${code} is a denial, advice or not, until the app reconnects`, async (t) => {
    const { connection, room, socket, sockets, status, pass, timers } = await enterLive(t);
    socket.say(presenceEvent('state', { a: {} }), { type: 'reconnect', windowMs: 10 });
    socket.end(code, given);
    assert.deepEqual([status(), room.presence.get(), timers.size], [['denied', reason], [], 0]);
    connection.reconnect();
    await pass(0);
    sockets[1].admit();
    assert.deepEqual(status(), ['live', null]);
  });
}

test('a quiet server is probed, and one that does not answer is left after 14 s', async (t) => {
  const { room, socket, status, pass } = await enterLive(t);
  for (let round = 0; round < 3; round++) {
    await pass(6000);
    assert.deepEqual(socket.take(), [{ type: 'subscribe', topic: '', ref: 0 }]);
    socket.say({ type: 'subscribe-denied', topic: '', ref: 0, reason: 'INVALID_TOPIC' });
  }
  socket.say(presenceEvent('state', { a: { id: 'a' } }));
  await pass(13_999);
  assert.deepEqual(status(), ['live', null]);
  await pass(1);
  assert.deepEqual([status(), socket.readyState], [['offline', 'NO_ANSWER'], 3]);
  assert.deepEqual(room.presence.get(), [{ id: 'a' }]);
});

test('the URL is asked for at each attempt, and may fail, hang or come too late', async (t) => {
  let answerLate;
  const answers = [
    () => Promise.reject(new Error('no token')),
    () => undefined,
    () => new Promise((resolve) => (answerLate = resolve)),
    async () => 'ws://server.test/?token=4',
  ];
  const options = { reconnectInterval: 100, maxReconnectInterval: 100 };
  const { sockets, status, errors, pass } = await enter(t, () => answers.shift()(), options);
  assert.deepEqual(status(), ['offline', 'BAD_URL']);
  assert.match(errors[0].message, /no token/);
  await pass(200 + 14_000);
  assert.match(errors[1].message, /the URL is undefined/);
  assert.deepEqual(status(), ['offline', 'NO_ANSWER']);
  answerLate('ws://server.test/?token=3');
  await pass(100);
  assert.deepEqual(
    sockets.map(({ url }) => url),
    ['ws://server.test/?token=4'],
  );
});

test('each earlier session is named until the server has answered for it', async (t) => {
  const entered = await enterLive(t);
  const resumesAfter = async (...frames) => {
    entered.sockets.at(-1).say(...frames);
    await waitAfter(entered);
    entered.sockets.at(-1).admit();
    return entered.sockets
      .at(-1)
      .take('resume')
      .map(({ sessionId }) => sessionId);
  };
  const welcome = (sessionId) => ({ type: 'welcome', sessionId });
  assert.deepEqual(await resumesAfter(welcome('a')), ['a']);
  assert.deepEqual(await resumesAfter(welcome('b')), ['a', 'b']);
  assert.deepEqual(await resumesAfter(welcome('c'), { type: 'resumed' }), ['b', 'c']);
});

test('refusals give the status, and their end sends again what was dropped', async (t) => {
  const { room, socket, status, pass } = await enterLive(t);
  const refuse = (service, wants, cause, reason) =>
    socket.say({ type: 'refused', topic: 'hall', service, wants, cause, reason });
  const allow = (service, wants) =>
    socket.say({ type: 'refusal-ended', topic: 'hall', service, wants });

  room.cursors.move({ x: 1, y: 2 });
  await pass(16);
  refuse('cursor', 'write', 'denied', 'FORBIDDEN');
  assert.deepEqual([status(), room.status.get().readOnly], [['live', null], true]);
  refuse('presence', 'watch', 'failed', 'INTERNAL_ERROR');
  assert.deepEqual(status(), ['connecting', 'INTERNAL_ERROR']);
  refuse('presence', 'subscribe', 'full', 'FULL');
  assert.deepEqual(status(), ['full', 'FULL']);
  refuse('hub', 'subscribe', 'unheard-of', 'BANNED');
  assert.deepEqual(status(), ['denied', 'BANNED']);

  allow('hub', 'subscribe');
  allow('presence', 'subscribe');
  allow('presence', 'watch');
  socket.take();
  allow('cursor', 'write');
  assert.deepEqual([status(), room.status.get().readOnly], [['live', null], false]);
  assert.deepEqual(socket.take(), [{ type: 'cursor', topic: 'hall', data: { x: 1, y: 2 } }]);
});

test('without refusals, a failed subscribe is tried again and a denied one is not', async (t) => {
  const { socket, status, pass } = await enter(t);
  socket.accept();
  socket.take();
  socket.say({ type: 'subscribe-denied', topic: 'hall', ref: 1, reason: 'RATE_LIMITED' });
  assert.deepEqual(status(), ['connecting', 'RATE_LIMITED']);
  await pass(500);
  assert.deepEqual(socket.take('subscribe'), [{ type: 'subscribe', topic: 'hall', ref: 2 }]);
  socket.say({ type: 'subscribe-denied', topic: 'hall', ref: 2, reason: 'FORBIDDEN' });
  await pass(5000);
  assert.deepEqual([status(), socket.take()], [['denied', 'FORBIDDEN'], []]);
  socket.say({ type: 'subscribed', topic: 'hall', ref: 2 });
  assert.deepEqual(status(), ['live', null]);
});

test('a name too long for any server is denied, and the other rooms go on', async (t) => {
  const { connection, socket, status } = await enterLive(t);
  const { state, reason } = connection.room('x'.repeat(9000)).status.get();
  assert.deepEqual([state, reason, socket.take()], ['denied', 'INVALID_TOPIC', []]);
  assert.deepEqual(status(), ['live', null]);
});

test('a text of more than 1 MiB is discarded, and the application is told', async (t) => {
  const { socket, status, errors } = await enterLive(t);
  socket.say(JSON.stringify({ type: 'error', code: 'UNREAD' }).padEnd(2 ** 20 + 1));
  assert.deepEqual(
    [errors.map(({ code }) => code), status()],
    [['INCOMING_TOO_LARGE'], ['live', null]],
  );
});

test('the host’s own messages pass both ways, and a bad frame brings a new socket', async (t) => {
  const { connection, socket, status, errors } = await enterLive(t);
  const heard = [];
  connection.listen(({ raw }) => heard.push(raw));
  socket.say('not JSON', Uint8Array.of(9));
  assert.deepEqual(
    [heard, status()],
    [
      ['not JSON', Uint8Array.of(9)],
      ['live', null],
    ],
  );
  assert.equal(connection.send({ type: 'token' }), true);
  assert.deepEqual(socket.take(), [{ type: 'token' }]);

  socket.say({ type: 'error', code: 'CONTROL_FRAME_TOO_LARGE' }, Uint8Array.of(3, 1));
  assert.deepEqual(
    errors.map(({ code }) => code),
    ['CONTROL_FRAME_TOO_LARGE', 'BAD_FRAME'],
  );
  assert.deepEqual([status(), connection.send('late')], [['offline', 'BAD_FRAME'], false]);
});

test('what the server closed a socket for is reported, and not sent on the next', async (t) => {
  const { connection, room, socket, sockets, errors, pass, status } = await enterLive(t);
  const photo = 'é'.repeat(9000);
  room.presence.update({ mood: 'calm' });
  room.presence.update({ photo });
  socket.end(1009);
  assert.equal(errors[0].code, 'OUTGOING_TOO_LARGE');
  assert.match(errors[0].message, /of 18063 bytes/);
  room.cursors.move({ x: 1, y: 2, photo });
  await pass(3000);
  sockets[1].admit();
  const told = sockets[1].take().flatMap(({ fields, data }) => fields ?? data ?? []);
  assert.deepEqual([told, status()], [[{ mood: 'calm' }], ['live', null]]);

  connection.reconnect();
  await pass(0);
  sockets[2].admit();
  assert.equal(sockets[2].take('cursor').length, 1);
});

test('a close for size holds nothing back if nothing large was sent', async (t) => {
  const { socket, sockets, errors, pass } = await enterLive(t);
  socket.end(1009);
  await pass(3000);
  sockets[1].admit();
  assert.deepEqual([sockets[1].take('hello').length, errors], [1, []]);
});

test('close leaves no timer, even from a listener of the status', async (t) => {
  const { connection, room, socket, status, timers } = await enterLive(t);
  const other = connection.room('attic');
  room.status.subscribe(({ retryAt }) => retryAt && connection.close());
  socket.end();
  assert.deepEqual([status(), timers.size], [['offline', 'CLOSED'], 0]);
  assert.equal(other.status.get().reason, 'CLOSED');
});
