// Real servers that share their rooms: between threads, and through a real Redis.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { makeCertificate } from './support/certificate.js';
import { Client } from './support/client.js';
import { eventually } from './support/eventually.js';
import { startRedis } from './support/redis.js';
import { serve, startServer } from './support/server.js';

const tool = (...words) => promisify(execFile)(process.env.ROOMWIRE_TOOL, words);

/** Resolves to the report of a run in which every client converged. */
async function load(servers, ...flags) {
  const urls = servers.map(({ port }) => `ws://127.0.0.1:${port}/ws`);
  const { stdout } = await tool('load', ...urls, '--json', '--rate', '10', ...flags).catch(
    (error) => assert.fail(`${error.stdout}\n${error.stderr}`),
  );
  return JSON.parse(stdout);
}

const statsOf = (servers) => Promise.all(servers.map((each) => each.stats()));

const until = (servers, holds) =>
  eventually(async () => {
    for (const stats of await statsOf(servers)) assert.ok(holds(stats), JSON.stringify(stats));
  });

test('clients on different threads share a room', async (t) => {
  const server = await serve(t, '--threads', '3');
  const ann = await (await Client.open(t, server, 'ann', { schema: 4 })).join('room');
  const bob = await (await Client.open(t, server, 'bob')).join('room');
  ann.move('room', { x: 0.1, y: 2 });
  await eventually(() => assert.deepEqual(bob.cursors('room'), { ann: { x: 0.1, y: 2 } }));
  await eventually(() => assert.deepEqual(Object.keys(ann.roster('room')).sort(), ['ann', 'bob']));
  await until([server], ({ hub, cluster }) => hub.connections === 2 && cluster.messagesIn > 0);

  const report = await load([server], '--clients', '12', '--seconds', '2', '--churn', '20');
  assert.equal(report.converged, true);
});

test('three servers converge with one killed and Redis restarted', async (t) => {
  const redis = await startRedis(t);
  const flags = ['--redis', redis.url(), '--viewport'];
  const survivors = [await serve(t, ...flags), await serve(t, ...flags, '--threads', '2')];
  const victim = await startServer(...flags);
  t.after(victim.kill);
  const all = [...survivors, victim];

  const watcher = await (await Client.open(t, survivors[0], 'watcher')).join('aside');
  (await (await Client.open(t, victim, 'ghost')).join('aside')).move('aside', { x: 1, y: 1 });
  await eventually(() => assert.deepEqual(watcher.cursors('aside'), { ghost: { x: 1, y: 1 } }));

  const loading = load(all, '--clients', '15', '--watchers', '3', '--seconds', '8', '--churn', '6');
  const trouble = async () => {
    await until(all, ({ presence }) => presence.members >= 15);
    await victim.kill();
    const killedAt = Date.now();
    await redis.crash();
    await until(survivors, ({ cluster }) => cluster.linked === 0 && cluster.unsent > 20);
    await redis.start();
    await until(survivors, ({ cluster }) => cluster.linked === 1);
    await watcher.gets({ topic: '__cursor:aside', event: 'remove' });
    await eventually(() => assert.deepEqual(Object.keys(watcher.roster('aside')), ['watcher']));
    assert.ok(Date.now() - killedAt < 15_000);
  };
  const [report] = await Promise.all([loading, trouble()]);

  assert.equal(report.converged, true);
  assert.equal(report.undecodable, 0);
  assert.ok(report.opened > 15 + report.replaced, 'no client had to fail over');
  for (const { cluster } of await statsOf(survivors)) {
    assert.ok(cluster.linksLost > 0 && cluster.expiries > 0);
    assert.equal(cluster.malformed + cluster.refused, 0);
  }
});

test('a server that shuts down takes its users and cursors with it', async (t) => {
  const redis = await startRedis(t);
  const staying = await serve(t, '--redis', redis.url());
  const leaving = await serve(t, '--redis', redis.url(), '--bots', '2');
  const watcher = await (await Client.open(t, staying, 'watcher')).join('board');
  await eventually(() => assert.equal(Object.keys(watcher.cursors('board')).length, 2));
  await leaving.stop();
  await eventually(() => assert.deepEqual(watcher.cursors('board'), {}));
  await eventually(() => assert.deepEqual(Object.keys(watcher.roster('board')), ['watcher']));
  assert.equal((await staying.stats()).cluster.expiries, 0);
});

test('over TLS, a changed password is logged once for all threads, and then the recovery', async (t) => {
  const redis = await startRedis(t, { tls: makeCertificate(t) });
  const server = await serve(t, '--redis', redis.url(), '--threads', '2');
  const ann = await (await Client.open(t, server, 'ann')).join('room');
  await redis.crash();
  await redis.start('another');
  await eventually(() => assert.match(server.stderr(), /WRONGPASS/));
  await redis.crash();
  await redis.start();
  await eventually(() => assert.match(server.stderr(), /is back\n$/));
  const lines = server.stderr().trim().split('\n');
  assert.deepEqual(lines, [...new Set(lines)]);
  assert.doesNotMatch(server.stderr(), /sesame/);

  await (await Client.open(t, await serve(t, '--redis', redis.url()), 'bob')).join('room');
  await eventually(() => assert.deepEqual(Object.keys(ann.roster('room')).sort(), ['ann', 'bob']));
});

test('a Redis URL with no password takes that in the environment', async (t) => {
  const redis = await startRedis(t);
  t.after(() => delete process.env.ROOMWIRE_REDIS_PASSWORD);
  for (const [url, password] of [
    [`redis://${new URL(redis.url()).host}`, redis.password],
    [redis.url(), 'not this one'],
  ]) {
    process.env.ROOMWIRE_REDIS_PASSWORD = password;
    const server = await serve(t, '--redis', url);
    await eventually(async () => assert.equal((await server.stats()).cluster.linked, 1));
  }
});

test('a bad Redis URL or password ends the server with the cause', async (t) => {
  const redis = await startRedis(t);
  for (const [url, code, cause] of [
    [redis.url('s3cret'), 1, /Redis at 127\.0\.0\.1 port \d+: WRONGPASS/],
    [`${redis.url('s3cret')}x`, 2, /--redis: the Redis port must be/],
  ]) {
    const failed = await tool('serve', '--port', '0', '--redis', url).catch((error) => error);
    assert.equal(failed.code, code);
    assert.equal(failed.stdout, '');
    assert.match(failed.stderr, cause);
    assert.doesNotMatch(failed.stderr, /s3cret/);
  }
});
