// The guide's whiteboard as it is deployed: two nodes on a real Redis, behind the manual's nginx.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { describe, test } from 'node:test';
import WebSocket from 'ws';
import { connect } from '../../spec/js/src/index.js';
import { Client, refusal } from './support/client.js';
import { eventually } from './support/eventually.js';
import { needing } from './support/manual.js';
import { startNginx } from './support/nginx.js';
import { startRedis } from './support/redis.js';
import { programPath, startProgramWithEnv } from './support/server.js';

const PROGRAM = 'ROOMWIRE_BEAST_WHITEBOARD';

async function startNode(t, redis) {
  const node = await startProgramWithEnv({ WHITEBOARD_REDIS_URL: redis.url() }, PROGRAM, '0');
  t.after(node.stop);
  return node;
}

const healthOf = async (node) => (await fetch(`${node.url}/healthz`)).status;

async function metricOf(node, name) {
  const text = await (await fetch(`${node.url}/metrics`)).text();
  return Number(new RegExp(`^roomwire_${name} (\\S+)$`, 'm').exec(text)[1]);
}

/** Enters a room as the guide's page does, and waits for it to be in `state`. */
async function enter(t, proxy, token, topic = 'plans', state = 'live') {
  class PageSocket extends WebSocket {
    constructor(url) {
      super(url, proxy.browser);
    }
  }
  const connection = connect(proxy.socketUrl({ token }), { WebSocket: PageSocket });
  t.after(connection.close);
  const room = connection.room(topic);
  await eventually(() => assert.equal(room.status.get().state, state));
  return room;
}

async function assertSeeEachOther(rooms, x) {
  for (const room of Object.values(rooms)) room.cursors.move({ x, y: 0 });
  const users = Object.keys(rooms);
  for (const [own, room] of Object.entries(rooms)) {
    const others = users.filter((id) => id !== own).map((id) => [id, x]);
    await eventually(() => {
      const cursors = room.cursors.get().map(({ user, data }) => [user.id, data.x]);
      const members = room.presence.get().map(({ id }) => id);
      assert.deepEqual([cursors, members.sort()], [others, users]);
    });
  }
}

async function sharesAPrivateRoom(t) {
  const redis = await startRedis(t);
  const nodes = [await startNode(t, redis), await startNode(t, redis)];
  const proxy = await startNginx(t, nodes);
  const rooms = { ann: await enter(t, proxy, 'ann'), bob: await enter(t, proxy, 'bob') };
  for (const node of nodes) assert.equal(await metricOf(node, 'hub_connections'), 1);
  await assertSeeEachOther(rooms, 1);

  const heard = [];
  rooms.bob.reactions.listen(({ event }) => heard.push(event));
  rooms.ann.reactions.send('click');
  await eventually(() => assert.deepEqual(heard, ['click']));

  assert.equal(await nodes[0].signal('SIGTERM'), 0);
  await assertSeeEachOther(rooms, 2);
  assert.equal(await metricOf(nodes[1], 'hub_connections'), 2);

  await enter(t, proxy, 'cat', 'budget', 'denied');
  assert.equal((await refusal(proxy.socketUrl({ token: 'eve' }), proxy.browser)).status, 401);
  assert.equal(await proxy.statusOf('/metrics'), 404);
}

async function stopsGracefully(t) {
  const node = await startNode(t, await startRedis(t));
  const query = { token: 'ann' };
  const leaving = await Client.open(t, node, '', { query });
  const unresponsive = await Client.open(t, node, '', { query });
  await unresponsive.settle();
  unresponsive.socket.pause();
  assert.equal(await healthOf(node), 200);

  const exited = node.signal('SIGTERM');
  assert.equal((await leaving.closed).code, 1001);
  const upgrade = refusal(node.socketUrl(query)).then(({ status }) => status);
  assert.deepEqual(await Promise.all([healthOf(node), upgrade]), [503, 503]);
  await leaving.gets({ type: 'reconnect', windowMs: 5000 });
  assert.equal(await exited, 0);
}

async function outlastsRedis(t) {
  const redis = await startRedis(t);
  const node = await startNode(t, redis);
  const isLinked = (wanted) => async () =>
    assert.equal(await metricOf(node, 'cluster_linked'), wanted);
  await eventually(isLinked(1));
  await redis.crash();
  await eventually(isLinked(0));
  assert.equal(await healthOf(node), 200);
  await redis.start();
  await eventually(isLinked(1));
  const log = /^sharing rooms through Redis\n(Redis at .*: .*\n)+Redis at .* is back\n$/;
  await eventually(() => assert.match(node.stderr(), log));
}

async function refusesBadSettings(t) {
  const redis = await startRedis(t);
  for (const [url, port, cause] of [
    [redis.url('s3cret'), '0', /WRONGPASS/],
    [`${redis.url('s3cret')}x`, '0', /the Redis port must be/],
    [redis.url(), '65536', /the port must be/],
    [redis.url(), '80x', /the port must be/],
  ]) {
    const env = { ...process.env, WHITEBOARD_REDIS_URL: url };
    const ended = spawnSync(programPath(PROGRAM), [port], { env, encoding: 'utf8', timeout: 30e3 });
    assert.deepEqual([ended.status, ended.stdout], [1, '']);
    assert.match(ended.stderr, cause);
    assert.doesNotMatch(ended.stderr, /s3cret/);
  }
}

describe('the whiteboard', needing('redis-server'), () => {
  const proxied = needing('nginx', 'openssl');
  test('shares a private room between two nodes, and outlasts one', proxied, sharesAPrivateRoom);
  test('on SIGTERM sends its clients away, and exits though one never answers', stopsGracefully);
  test('stays healthy while Redis is down, and logs the outage', outlastsRedis);
  test('does not start with bad settings, and names the cause', refusesBadSettings);
});
