// The private rooms that the manual quotes keep out whom they should.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client, refusal } from './support/client.js';
import { eventually } from './support/eventually.js';
import { startProgram } from './support/server.js';

/** A server with the administrator in `design`, and a way to connect the others. */
async function startSite(t) {
  const server = await startProgram('ROOMWIRE_BEAST_PRIVATE_ROOMS', '0');
  t.after(server.stop);
  const open = (id) => Client.open(t, server, id, { schema: 4, query: { token: `${id}-token` } });
  const expel = async (path, token) =>
    (await fetch(`${server.url}/${path}?token=${token}`, { method: 'DELETE' })).status;
  return { server, open, expel, admin: await (await open('admin')).join('design') };
}

/** Asks for `design` in every way, while the administrator moves there: only refusals come back. */
async function assertShutOut(outsider, admin) {
  await outsider.settle();
  const before = outsider.messages.length;
  outsider.send({ type: 'subscribe', topic: 'design', ref: 100 });
  outsider.send({ type: 'subscribe-batch', topics: ['design', '__cursor:design'], ref: 101 });
  outsider.send({ type: 'cursor-snapshot', topic: 'design' });
  outsider.send({ type: 'presence-snapshot', topic: 'design' });
  outsider.move('design', { x: 6, y: 6 });
  outsider.update('design', { status: 'in' });
  await outsider.gets({ type: 'subscribe-denied', ref: 100, reason: 'FORBIDDEN' });
  await outsider.settle();

  admin.move('design', { x: 7, y: 8 });
  admin.update('design', { status: 'alone' });
  await eventually(() => {
    assert.deepEqual(admin.cursors('design'), { admin: { x: 7, y: 8 } });
    assert.deepEqual(admin.roster('design'), { admin: { id: 'admin', status: 'alone' } });
  });
  await outsider.settle();
  const heard = outsider.messages.slice(before).map(({ control }) => control?.type);
  assert.deepEqual([...new Set(heard)], ['subscribe-denied']);
}

test('private rooms refuse a missing or unknown token', async (t) => {
  const { server, expel } = await startSite(t);
  assert.equal((await refusal(server.socketUrl())).status, 401);
  assert.equal((await refusal(server.socketUrl({ token: 'wrong' }))).status, 401);
  assert.equal(await expel('design/admin', 'member-token'), 403);
});

test('a user who is not a member sees and writes nothing', async (t) => {
  const { open, admin } = await startSite(t);
  await assertShutOut(await open('guest'), admin);
});

test('an expelled user loses the room in every tab, and keeps the others', async (t) => {
  const { open, expel, admin } = await startSite(t);
  const subscriber = await (await open('member')).join('design', 'lobby');
  const watcher = await open('member');
  watcher.send({ type: 'cursor-snapshot', topic: 'design' });
  subscriber.move('design', { x: 1, y: 2 });
  await eventually(() => {
    assert.deepEqual(watcher.cursors('design'), { member: { x: 1, y: 2 } });
    assert.deepEqual(Object.keys(admin.roster('design')), ['admin', 'member']);
  });

  assert.equal(await expel('design/member', 'admin-token'), 204);
  const tabs = [subscriber, watcher];
  await Promise.all(tabs.map((tab) => tab.gets({ topic: 'design', event: 'expelled' })));
  await Promise.all(tabs.map((tab) => assertShutOut(tab, admin)));

  subscriber.move('lobby', { x: 3, y: 4 });
  await eventually(() => assert.deepEqual(subscriber.cursors('lobby'), { member: { x: 3, y: 4 } }));
});
