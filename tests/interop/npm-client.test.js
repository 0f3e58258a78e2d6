// The published client of svelte-adapter-uws 0.3.4, unmodified, against a roomwire server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as uws from 'svelte-adapter-uws/client';
import { cursor } from 'svelte-adapter-uws/plugins/cursor/client';
import { onReplay } from 'svelte-adapter-uws/plugins/replay/client';
import WebSocket from 'ws';
import { Client } from './support/client.js';
import { eventually } from './support/eventually.js';
import { serveApplication } from './support/server.js';

globalThis.WebSocket = WebSocket;

/** Connects the client as the user `old`, beside a `peer` of today that gives the server orders. */
async function start(t, ...flags) {
  const server = await serveApplication(t, ...flags);
  globalThis.window = { location: new URL(server.url) };
  const socket = uws.connect({ path: '/ws?id=old&name=OLD', reconnectInterval: 10 });
  t.after(() => socket.close());
  await uws.ready();
  const peer = await Client.open(t, server, 'peer', {
    schema: 2,
    caps: ['batch', 'plain.protocol:1'],
  });

  let marks = 0;
  const seen = watch(t, socket.events);
  return {
    server,
    socket,
    peer,
    seen,
    publish: (topic, event, data) => peer.send({ do: 'publish', topic, event, data }),
    /** Resolves once the server has dealt with what both have sent, and its answers are here. */
    async settle() {
      await peer.settle();
      const mark = ++marks;
      socket.sendQueued({ do: 'send', topic: 'mark', event: 'mark', data: mark });
      await seen.includes({ topic: 'mark', event: 'mark', data: mark });
    },
  };
}

/** Follows a Svelte store until test `t` ends, or `stop()`. */
function watch(t, store) {
  const values = [];
  let unsubscribe = store.subscribe((value) => value !== null && values.push(value));
  const stop = () => {
    unsubscribe?.();
    unsubscribe = null;
  };
  t.after(stop);
  const texts = () => values.map((value) => JSON.stringify(value));
  return {
    values,
    stop,
    becomes: (wanted) => eventually(() => assert.deepEqual(values.at(-1), wanted)),
    includes: (wanted) => eventually(() => assert.ok(texts().includes(JSON.stringify(wanted)))),
  };
}

test('it connects, subscribes and unsubscribes, and control frames do it no harm', async (t) => {
  const { seen, publish, settle } = await start(t);
  await watch(t, uws.status).becomes('open');
  const news = watch(t, uws.on('news'));
  await settle();
  publish('news', 'story', { title: 'Zoë 🦊' });
  await news.becomes({ topic: 'news', event: 'story', data: { title: 'Zoë 🦊' } });

  news.stop();
  await settle();
  publish('news', 'story', 'unheard');
  await settle();
  assert.equal(seen.values.filter(({ topic }) => topic === 'news').length, 1);
});

test('it subscribes again after a reconnect', async (t) => {
  const { socket, publish, settle } = await start(t);
  const status = watch(t, uws.status);
  const news = watch(t, uws.on('news', 'story'));
  socket.send({ do: 'close' });
  await status.includes('closed');
  await settle();
  publish('news', 'story', 'welcome back');
  await news.becomes({ data: 'welcome back' });
});

test('its stores follow published and sent events', async (t) => {
  const { socket, publish, settle } = await start(t);
  const todos = watch(t, uws.crud('todos'));
  const byId = watch(t, uws.lookup('todos'));
  const latest = watch(t, uws.latest('score', 2));
  const score = watch(t, uws.count('score'));
  const greeting = uws.once('private', 'hello');
  await settle();

  publish('todos', 'created', { id: 1, done: false });
  publish('todos', 'created', { id: 2, done: false });
  publish('todos', 'updated', { id: 2, done: true });
  publish('todos', 'deleted', { id: 1 });
  publish('score', 'set', 10);
  publish('score', 'increment', 5);
  publish('score', 'decrement');
  socket.send({ do: 'send', topic: 'private', event: 'hello', data: 'just you' });

  await todos.becomes([{ id: 2, done: true }]);
  await byId.becomes({ 2: { id: 2, done: true } });
  await score.becomes(14);
  assert.deepEqual(
    latest.values.at(-1).map(({ event }) => event),
    ['increment', 'decrement'],
  );
  assert.deepEqual(await greeting, { data: 'just you' });
});

test('its own messages reach the application', async (t) => {
  const { socket, seen } = await start(t);
  for (const message of [{ type: 'chat', text: 'hi' }, [1, 2]]) {
    socket.send(message);
    await seen.includes({ topic: 'app', event: 'echo', data: JSON.stringify(message) });
  }
});

test('batches and codecs reach it as plain envelopes, beside a binary client', async (t) => {
  const { socket, peer, settle } = await start(t);
  const prices = watch(t, uws.on('prices'));
  await peer.join('prices');
  await settle();
  peer.send({ do: 'batch', topic: 'prices', event: 'tick', data: [1, 2] });
  peer.send({ do: 'publish-wire', topic: 'prices', event: 'tick', data: 'three' });
  await settle();
  socket.send({ do: 'send-wire', topic: 'prices', event: 'tick', data: 4 });
  await settle();
  assert.deepEqual(
    prices.values.map(({ data }) => data),
    [1, 2, 'three', 4],
  );
  assert.equal((await peer.gets({ event: 'tick' })).events.length, 2);
  assert.ok(peer.messages.some(({ binary, bytes }) => binary && bytes.includes('three')));
});

test('it hears presence frames', async (t) => {
  const { peer } = await start(t, '--heartbeat', '200');
  const frames = watch(t, uws.on('__presence:hall'));
  watch(t, uws.on('hall'));
  const hears = (event, holds) =>
    eventually(() => assert.ok(frames.values.some((it) => it.event === event && holds(it.data))));
  await hears('state', (roster) => roster.old.name === 'OLD');
  await peer.join('hall');
  await hears('diff', ({ joins }) => joins.peer?.name === 'PEER');
  await hears('heartbeat', (roster) => roster.old && roster.peer);
  peer.socket.close();
  await hears('diff', ({ leaves }) => leaves.peer);
});

test('its cursor store follows positions and removals, inside its viewport', async (t) => {
  const { server, socket, peer, settle } = await start(t, '--viewport');
  await peer.join('hall');
  peer.move('hall', { x: 1, y: 2 });
  await peer.gets({ event: 'update' });

  const frames = watch(t, uws.on('__cursor:hall'));
  const cursors = watch(t, cursor('hall'));
  const draws = (...points) =>
    eventually(() => {
      assert.deepEqual(
        [...cursors.values.at(-1).values()].map(({ data }) => data),
        points,
      );
    });
  watch(t, uws.on('hall'));
  socket.send({ type: 'cursor-snapshot', topic: 'hall' });
  await draws({ x: 1, y: 2 });
  socket.send({ type: 'cursor', topic: 'hall', data: { x: 3, y: 4 } });
  await draws({ x: 1, y: 2 }, { x: 3, y: 4 });
  await eventually(() => assert.deepEqual(peer.cursors('hall').old, { x: 3, y: 4 }));
  const dataOf = (name) => frames.values.find(({ event }) => event === name).data;
  assert.deepEqual(dataOf('catalog')[0].user, { id: 'peer', name: 'PEER' });
  assert.deepEqual(dataOf('join').user, { id: 'old', name: 'OLD' });
  assert.ok(dataOf('bulk') && dataOf('update'));

  socket.send({ type: 'cursor-viewport', topic: 'hall', rect: { x: 0, y: 0, w: 100, h: 100 } });
  await settle();
  peer.move('hall', { x: 5000, y: 0 });
  await draws({ x: 5000, y: 0 }, { x: 3, y: 4 });
  peer.move('hall', { x: 6000, y: 0 });
  await eventually(async () => assert.ok((await server.stats()).cursor.culledEntriesDropped > 0));
  await settle();
  await draws({ x: 5000, y: 0 }, { x: 3, y: 4 });

  peer.socket.close();
  await draws({ x: 3, y: 4 });
});

test('its replay store gets what it missed, and then what is live', async (t) => {
  const { publish, settle } = await start(t);
  for (const line of ['one', 'two', 'three']) publish('chat', 'said', line);
  await settle();
  const chat = watch(t, onReplay('chat', { since: 1 }));
  await chat.becomes({ topic: 'chat', event: 'said', data: 'three' });
  publish('chat', 'said', 'four');
  await settle();
  assert.deepEqual(
    chat.values.map(({ data }) => data),
    ['two', 'three', 'four'],
  );
});
