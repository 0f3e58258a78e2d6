// The protocol end to end, over real sockets. Nothing here needs a flag, `/stats` or the board, so
// ROOMWIRE_TOOL may be any server that takes `serve --port 0`, prints the `listening on` line, and
// runs cursors and presence for the user `{id,name}` of the query string.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client } from './support/client.js';
import { eventually } from './support/eventually.js';
import { serve } from './support/server.js';

const member = (id, fields) => ({ id, name: id.toUpperCase(), ...fields });

function allSee(clients, topic, cursors, roster) {
  return eventually(() => {
    for (const client of clients) {
      assert.deepEqual(client.cursors(topic), cursors);
      assert.deepEqual(client.roster(topic), roster);
    }
  });
}

/** The schemas that positions came in, with 0 for JSON. */
function formsOfPositions(messages) {
  const events = messages.flatMap((message) => message.events);
  const positions = events.filter(({ event }) => event === 'update' || event === 'bulk');
  return [...new Set(positions.map(({ schema }) => schema ?? 0))];
}

test('clients of every schema in one room, and one in two, end with the same view', async (t) => {
  const server = await serve(t);
  const open = (id, schema) => Client.open(t, server, id, { schema });
  const hall = [];
  for (const schema of [0, 1, 2, 3, 4])
    hall.push(await (await open(`s${schema}`, schema)).join('hall'));
  const both = await (await open('both', 2)).join('hall', 'attic');
  const lodger = await (await open('lodger', 2)).join('attic');

  for (let step = 1; step <= 20; step++) {
    for (const [index, client] of hall.entries())
      client.move('hall', { x: step * index, y: step / 4 });
    both.move('hall', { x: -step, y: 7 });
    both.move('attic', { x: 9, y: step });
    lodger.move('attic', { x: step, y: step });
    await both.settle();
  }
  hall[1].update('hall', { colour: 'teal' });

  const cursors = { both: { x: -20, y: 7 } };
  const roster = { both: member('both') };
  for (const index of hall.keys()) {
    cursors[`s${index}`] = { x: 20 * index, y: 5 };
    roster[`s${index}`] = member(`s${index}`, index === 1 ? { colour: 'teal' } : {});
  }
  await allSee([...hall, both], 'hall', cursors, roster);
  const attic = { both: { x: 9, y: 20 }, lodger: { x: 20, y: 20 } };
  await allSee([both, lodger], 'attic', attic, { both: member('both'), lodger: member('lodger') });
  assert.deepEqual(
    hall.map(({ messages }) => formsOfPositions(messages)),
    [[0], [1], [2], [3], [4]],
  );
  assert.deepEqual(formsOfPositions(both.messages), [2]);
  assert.deepEqual(lodger.cursors('hall'), {});

  both.send({ type: 'unsubscribe', topic: 'hall' });
  hall.pop().socket.close();
  hall.pop().socket.terminate();
  const late = await (await open('late', 4)).join('hall');
  for (const id of ['both', 's4', 's3']) {
    delete cursors[id];
    delete roster[id];
  }
  await allSee([...hall, late], 'hall', cursors, { ...roster, late: member('late') });
  assert.deepEqual(lodger.cursors('attic'), attic);
});

/** Many, because a cursor's data and rate are both limited. */
const FLOODED_TOPICS = Array.from({ length: 100 }, (_, index) => `room-${index}`);

/** Moves in every topic with bulky data, at the pace of its own echo, until that is `bytes`. */
async function flood(mover, bytes) {
  const ballast = '~'.repeat(7000);
  for (let round = 0; mover.bytesReceived < bytes; round++) {
    for (const topic of FLOODED_TOPICS) mover.move(topic, { round, ballast });
    const echoed = (topic) => mover.cursors(topic).mover?.round === round;
    await eventually(() => assert.ok(FLOODED_TOPICS.every(echoed)));
  }
}

test('a reader that stops reading converges when it resumes, and is still binary', async (t) => {
  const server = await serve(t);
  const open = (id) => Client.open(t, server, id, { schema: 2 });
  const mover = await (await open('mover')).join('hall', ...FLOODED_TOPICS);
  const sleeper = await (await open('sleeper')).join('hall', ...FLOODED_TOPICS);
  const leaver = await (await open('leaver')).join('hall');
  leaver.move('hall', { x: 1, y: 1 });
  await eventually(() => assert.ok(sleeper.cursors('hall').leaver));

  // Well over what the kernel's buffers and the server's queue hold together.
  sleeper.socket.pause();
  await flood(mover, 9e6);

  leaver.socket.close();
  const newcomer = await (await open('newcomer')).join('hall');
  newcomer.move('hall', { x: 3, y: 4 });
  mover.update('hall', { mood: 'tired' });
  for (const topic of FLOODED_TOPICS) mover.move(topic, { x: 5, y: 6 });
  const cursors = { newcomer: { x: 3, y: 4 } };
  const roster = {
    mover: member('mover', { mood: 'tired' }),
    sleeper: member('sleeper'),
    newcomer: member('newcomer'),
  };
  await allSee([mover], 'hall', cursors, roster);
  assert.ok(sleeper.cursors('hall').leaver);

  sleeper.socket.resume();
  await allSee([sleeper], 'hall', cursors, roster);
  await eventually(() => {
    for (const topic of FLOODED_TOPICS) {
      assert.deepEqual(sleeper.cursors(topic), { mover: { x: 5, y: 6 } });
    }
  });
  assert.ok(sleeper.bytesReceived < mover.bytesReceived - 1e6, 'nothing was withheld');

  const seen = sleeper.messages.length;
  newcomer.move('hall', { x: 8, y: 9 });
  await allSee([sleeper], 'hall', { newcomer: { x: 8, y: 9 } }, roster);
  assert.deepEqual(formsOfPositions(sleeper.messages.slice(seen)), [2]);
});

/** Runs `misbehave(client)` in a room, and checks that a bystander is none the worse. */
async function beside(t, misbehave) {
  const server = await serve(t);
  const bystander = await (await Client.open(t, server, 'ann', { schema: 2 })).join('hall');
  const other = await (await Client.open(t, server, 'bo')).join('hall');
  await misbehave(other);
  other.socket.close();
  bystander.move('hall', { x: 1, y: 2 });
  await allSee([bystander], 'hall', { ann: { x: 1, y: 2 } }, { ann: member('ann') });
  assert.deepEqual(bystander.messagesLike({ event: 'join' }).length, 1);
}

test('malformed messages reach nobody, and their connection lives', (t) =>
  beside(t, async (client) => {
    for (const text of [
      '',
      'hello',
      '{"type":"cursor","topic":"hall","data":{"x":1,"y":',
      '{"type":"cursor","topic":"hall","data":{"x":1e999,"y":0}}',
      `{"type":"cursor","topic":"hall","data":${'['.repeat(3000)}${']'.repeat(3000)}}`,
      '{"type":"cursor","topic":7,"data":{"x":1,"y":2}}',
      '{"type":"unheard-of"}',
    ]) {
      client.socket.send(text);
    }
    client.socket.send(Buffer.from([0x03, 0xff, 0xff]));
    client.socket.send('x'.repeat(2 ** 20));
    await client.settle();
  }));

test('a bad topic and an oversized control frame are refused by name', (t) =>
  beside(t, async (client) => {
    client.send({ type: 'subscribe', topic: 'line\nbreak', ref: 'bad' });
    await client.gets({ type: 'subscribe-denied', ref: 'bad', reason: 'INVALID_TOPIC' });
    client.move('hall', 'x'.repeat(9000));
    await client.gets({ type: 'error', code: 'CONTROL_FRAME_TOO_LARGE', limit: 8192 });
    await client.settle();
  }));

test('text that is not UTF-8 ends its connection', (t) =>
  beside(t, async (client) => {
    const frame = Buffer.from('{"type":"cursor","topic":"hall","data":"\xff"}', 'latin1');
    client.socket.send(frame, { binary: false });
    assert.equal((await client.closed).code, 1007);
  }));

test('a message over 1 MiB ends its connection', (t) =>
  beside(t, async (client) => {
    client.socket.send('x'.repeat(2 ** 20 + 1));
    assert.equal((await client.closed).code, 1009);
  }));
