// The room that the manual prints really runs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client } from './support/client.js';
import { eventually } from './support/eventually.js';
import { startProgram } from './support/server.js';

test('the Beast example shares cursors and presence', async (t) => {
  const server = await startProgram('ROOMWIRE_BEAST_ROOM', '0');
  t.after(server.stop);
  const first = await (await Client.open(t, server, '')).join('hall');
  const second = await (await Client.open(t, server, '', { schema: 2 })).join('hall');
  first.move('hall', { x: 1, y: 2 });
  await eventually(() => assert.deepEqual(second.cursors('hall'), { 1: { x: 1, y: 2 } }));
  second.socket.close();
  await first.gets({ event: 'diff' });
  await eventually(() => assert.deepEqual(first.roster('hall'), { 1: { id: 1, name: 'Guest 1' } }));
});
