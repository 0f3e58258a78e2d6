// Real frames from a server with an application on it: their compression bit, and their shape.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client } from './support/client.js';
import { checkFrame, withoutSchema } from './support/schema.js';
import { serveApplication } from './support/server.js';

/** Each is `[what to do, compress option, whether the frame is compressed]`. */
const POLICY = [
  ['publish', undefined, true],
  ['publish', false, false],
  ['send', undefined, true],
  ['send', false, false],
  ['publish-wire', undefined, false],
  ['publish-wire', true, true],
  ['send-wire', undefined, false],
  ['send-wire', true, true],
  ['batch', undefined, false],
  ['batch', true, true],
  ['request', undefined, false],
];

/** Gives the message that each row of the policy causes. */
async function tryPolicy(client) {
  const caused = [];
  for (const [action, compress] of POLICY) {
    await client.settle();
    const seen = client.messages.length;
    client.send({ do: action, topic: 'news', event: 'story', data: ['once more'], compress });
    await client.settle();
    const answers = client.messages.slice(seen, -1);
    caused.push(answers.find((message) => message.bytes.includes('once more')));
  }
  return caused;
}

async function enter(t, server, options) {
  const client = await (await Client.open(t, server, 'ann', options)).join('news');
  client.move('news', { x: 1, y: 2 });
  await client.gets({ event: 'update' });
  await client.gets({ event: 'state' });
  return client;
}

const bitsOf = (messages) => [...new Set(messages.map(({ compressed }) => compressed))];

for (const [form, options] of [
  ['JSON', {}],
  ['binary', { schema: 2, caps: ['plain.protocol:1', 'batch'] }],
]) {
  test(`the compression bit follows the policy, for a ${form} client`, async (t) => {
    const client = await enter(t, await serveApplication(t, '--compression'), options);
    const caused = await tryPolicy(client);
    assert.deepEqual(
      caused.map(({ compressed }, row) => [...POLICY[row].slice(0, 2), compressed]),
      POLICY,
    );
    assert.equal(caused[4].binary, form === 'binary');
    assert.deepEqual(bitsOf(client.messagesLike({ topic: '__presence:news', type: undefined })), [
      true,
    ]);
    assert.deepEqual(bitsOf(client.messagesLike({ topic: '__cursor:news' })), [false]);
    assert.deepEqual(bitsOf(client.messages.filter(({ control }) => control)), [false]);
  });

  test(`without compression a ${form} client gets the same bytes, plain`, async (t) => {
    const payloads = async (flags, perMessageDeflate) => {
      const server = await serveApplication(t, ...flags);
      const client = await enter(t, server, { ...options, perMessageDeflate });
      const messages = [await client.gets({ event: 'state' }), ...(await tryPolicy(client))];
      return { bits: bitsOf(client.messages), bytes: messages.map(({ bytes }) => bytes) };
    };
    const { bytes } = await payloads(['--compression'], true);
    assert.deepEqual(await payloads([], true), { bits: [false], bytes });
    assert.deepEqual(await payloads(['--compression'], false), { bits: [false], bytes });
  });
}

// `Client` checks each frame of every test. This one makes the server write each kind.
test('every kind of frame fits the protocol’s schema', { skip: withoutSchema }, async (t) => {
  assert.throws(() => checkFrame('{"type":"subscribed","topic":"news","ref":1}'));

  const server = await serveApplication(t);
  const client = await enter(t, server, { schema: 2, caps: ['batch', 'lease'] });
  await tryPolicy(client);
  const { sessionId } = (await client.gets({ type: 'welcome' })).control;
  client.send({ type: 'subscribe-batch', topics: ['a', '__b'], ref: 'batch' });
  client.send({ type: 'resume', sessionId, lastSeenSeqs: { news: 1 } });
  client.send({ type: 'replay', topic: 'news', since: 1 });
  client.send({ type: 'request-n', n: 256 });
  client.move('news', 'x'.repeat(9000));
  await client.gets({ topic: '__replay:news', event: 'msg' });
  await client.settle();
  await server.stop();
  await client.closed;

  const types = new Set(client.messages.flatMap(({ control }) => control?.type ?? []));
  assert.deepEqual([...types].sort(), [
    'error',
    'lease',
    'lease-ok',
    'reconnect',
    'request',
    'resumed',
    'subscribe-denied',
    'subscribed',
    'welcome',
    'wire-id',
  ]);
  assert.ok(client.messages.some(({ bytes }) => String(bytes).startsWith('{"type":"batch"')));
});
