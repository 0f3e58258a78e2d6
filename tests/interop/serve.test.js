// What `roomwire serve` adds to the wire: its flags, pages, counters, refusals and shutdown.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { describe, test } from 'node:test';
import { Client, refusal } from './support/client.js';
import { eventually } from './support/eventually.js';
import { programPath, serve } from './support/server.js';

function run(...args) {
  return spawnSync(programPath('ROOMWIRE_TOOL'), args, { encoding: 'utf8', timeout: 20_000 });
}

async function rawHttp(server, request) {
  const socket = connect(server.port, '127.0.0.1');
  socket.end(request);
  return String(Buffer.concat(await socket.toArray()));
}

describe('the command line', () => {
  test('the version is the project’s', () => {
    const project = readFileSync(new URL('../../CMakeLists.txt', import.meta.url), 'utf8');
    const [, version] = /project\(roomwire VERSION (\S+)/.exec(project);
    assert.equal(run('--version').stdout, `roomwire ${version}\n`);
  });

  test('help lists the commands', () => {
    assert.match(run('--help').stdout, /^ {2}serve /m);
  });

  // The help takes each default from the value that the command starts with.
  for (const command of ['serve', 'load', 'conform', 'decode', 'encode']) {
    test(`the manual has the flags of ${command}, with the defaults in its help`, () => {
      const manual = readFileSync(new URL('../../spec/manual/tool.md', import.meta.url), 'utf8');
      const section = manual.split(/^## /m).find((text) => text.startsWith(`\`${command}\``));
      const lines = run(command, '--help').stdout.match(/(?<=^ {2})--[a-z-]+.*/gm);
      const defaults = new Map(
        lines.map((line) => [line.split(' ')[0], /\((\S+)\)$/.exec(line)?.[1]]),
      );
      for (const flag of defaults.keys()) assert.match(section, new RegExp(`\`${flag}[ \`]`));

      const [, table] = /^\| Flag \| Default .*\n((?:\|.*\n)+)/m.exec(section) ?? [];
      assert.equal(Boolean(table), ['serve', 'load'].includes(command));
      if (!table) return;
      const rows = table.matchAll(/^\| `(--[a-z-]+)[^|]*\| ?`?([^|`]*?)`? ?\|/gm);
      const unset = (value) => (/^(off|none|)$/.test(value) ? undefined : value);
      assert.deepEqual(
        new Map([...rows].map(([, flag, value]) => [flag, unset(value)])),
        new Map([...defaults].map(([flag, value]) => [flag, unset(value)])),
      );
    });
  }

  for (const [line, complaint] of [
    ['', 'roomwire: a command is missing'],
    ['sevre', "roomwire: unknown command 'sevre'"],
    ['serve --prot 1', "roomwire serve: unknown flag '--prot'"],
    ['serve 8080', "unexpected argument '8080'"],
    ['serve --port', '--port needs a value'],
    ['serve --port --viewport', '--port needs a value'],
    ['serve --port 65536', "--port takes a whole number from 0 to 65535, not '65536'"],
    ['serve --throttle=16ms', "--throttle takes a whole number from 0 to 86400000, not '16ms'"],
    ['serve --bots -1', "--bots takes a whole number from 0 to 2000, not '-1'"],
    ['serve --min-move nan', '--min-move takes a number from 0 to '],
    ['serve --max-schema 5', "--max-schema takes a whole number from 1 to 4, or 128, not '5'"],
    ['serve --allow-origin localhost:5173', '--allow-origin takes an origin with no path'],
    ['serve --allow-origin https://*.example', 'takes an origin with no path or wildcard'],
    ['serve --allow-origin https://app.example?a', 'takes an origin with no path or wildcard'],
    ['serve --allow-origin wss://app.example', '--allow-origin takes the origin of the page'],
    ['serve --idle-timeout -1', "--idle-timeout takes a number from 0 to 86400, not '-1'"],
    ['serve --viewport=yes', '--viewport takes no value'],
    ['serve --transient a,,b', "--transient takes field names with commas between, not 'a,,b'"],
  ]) {
    test(`'${line}' is refused`, () => {
      const { status, stdout, stderr } = run(...line.split(' ').filter(Boolean));
      assert.deepEqual({ status, stdout }, { status: 2, stdout: '' });
      assert.ok(stderr.includes(complaint), stderr);
    });
  }

  test('a port in use is named', async (t) => {
    const { port } = await serve(t);
    const { status, stderr } = run('serve', '--port', port);
    assert.equal(status, 1);
    assert.match(stderr, new RegExp(`cannot listen on 127.0.0.1 port ${port}: .*in use.*--port`));
  });
});

describe('HTTP', () => {
  test('the board’s files have their types, and nothing else is served', async (t) => {
    const server = await serve(t);
    for (const [path, type] of [
      ['/?room=a', 'text/html; charset=utf-8'],
      ['/main.js', 'text/javascript; charset=utf-8'],
      ['/js/src/index.js', 'text/javascript; charset=utf-8'],
      ['/page.css', 'text/css; charset=utf-8'],
      ['/icon.svg', 'image/svg+xml'],
      ['/stats', 'application/json'],
    ]) {
      const response = await fetch(server.url + path);
      assert.deepEqual([response.status, response.headers.get('content-type')], [200, type]);
      assert.notEqual(await response.text(), '');
    }
    for (const [request, answer] of [
      ['HEAD / HTTP/1.1\r\n\r\n', /^HTTP\/1.1 200 .*Content-Length: [1-9]\d+\r\n\r\n$/s],
      ['GET /../run HTTP/1.1\r\n\r\n', /^HTTP\/1.1 404 /],
      ['GET /ws HTTP/1.1\r\n\r\n', /^HTTP\/1.1 426 /],
      ['POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi', /^HTTP\/1.1 405 /],
      ['\x16\x03\x01 not HTTP\r\n\r\n', /^HTTP\/1.1 400 /],
      [`GET / HTTP/1.1\r\nCookie: ${'c'.repeat(20_000)}\r\n\r\n`, /^HTTP\/1.1 200 /],
      [`GET / HTTP/1.1\r\n${`Cookie: ${'c'.repeat(20_000)}\r\n`.repeat(9)}\r\n`, /^HTTP\/1.1 431 /],
    ]) {
      assert.match(await rawHttp(server, request), answer);
    }
  });

  test('/stats has the reference implementation’s names, and more', async (t) => {
    const server = await serve(t, '--bots', '3');
    const stats = await eventually(async () => {
      const latest = await server.stats();
      assert.equal(latest.pressure.topPublishers[0]?.topic, '__cursor:board');
      return latest;
    });
    const names = `flushes driftMeanMs driftMaxMs dirtyTopicsCurrent activeTopicsTotal
      viewportsReported perSubscriberFlushes bpSkips culledEntriesDropped jitterDropped`;
    for (const name of names.split(/\s+/)) assert.equal(typeof stats.cursor[name], 'number', name);
    const { active, reason, value, publishRate, subscriberRatio, memoryMB } = stats.pressure;
    assert.deepEqual([active, reason], [false, 'NONE']);
    assert.ok([value, publishRate, subscriberRatio, memoryMB].every((figure) => figure > 0));
    assert.deepEqual([stats.cursor.cursors, stats.presence.members], [3, 3]);
    assert.deepEqual([stats.admission.admitted, stats.assertions], [0, {}]);
  });
});

describe('upgrades', () => {
  test('the user comes from the query, as a browser spells it', async (t) => {
    const server = await serve(t);
    const asking = (query) => ({ socketUrl: () => server.socketUrl() + query });
    const zoe = await Client.open(t, asking('x&name=Zo%C3%ab+%2B+100%&id=%227%22'), '');
    await zoe.join('hall');
    await (await Client.open(t, asking(''), '')).join('hall');
    await (await Client.open(t, asking('id='), '')).join('hall');
    await eventually(() => {
      const [first, ...guests] = Object.values(zoe.roster('hall'));
      assert.deepEqual(first, { id: '"7"', name: 'Zoë + 100%' });
      assert.deepEqual(
        guests.map(({ name }) => name),
        ['Anonymous', 'Anonymous'],
      );
    });
    for (const [query, body] of [
      ['name=%ff', 'id and name must be UTF-8'],
      [`id=${'7'.repeat(513)}`, 'id and name may each be at most 512 bytes'],
    ]) {
      const answer = await refusal(asking(query).socketUrl());
      assert.deepEqual([answer.status, answer.body], [400, body]);
    }
  });

  test('only the server’s own origin is taken', async (t) => {
    const server = await serve(t);
    const own = await Client.open(t, server, 'ann', { origin: server.url });
    for (const origin of ['https://elsewhere.example', 'null', `${server.url}0`]) {
      const { status, body } = await refusal(server.socketUrl(), { origin });
      assert.deepEqual([status, body], [403, 'Origin not allowed']);
    }
    await own.settle();
  });

  test('--allow-origin adds others', async (t) => {
    const origins = ['http://localhost:5173', 'https://app.example'];
    const server = await serve(t, '--allow-origin', origins[0], `--allow-origin=${origins[1]}/`);
    for (const origin of [...origins, server.url]) await Client.open(t, server, 'ann', { origin });
    assert.equal((await refusal(server.socketUrl(), { origin: 'http://localhost' })).status, 403);
  });

  test('--allow-origin may name the port that a browser leaves out', async (t) => {
    const given = ['HTTPS://A.example:443', 'http://[::1]:80/', 'http://b.example:443', 'app://c'];
    const server = await serve(t, ...given.map((origin) => `--allow-origin=${origin}`));
    for (const origin of ['https://a.example', 'http://[::1]', ...given.slice(2)]) {
      await Client.open(t, server, 'ann', { origin });
    }
    assert.equal((await refusal(server.socketUrl(), { origin: 'http://b.example' })).status, 403);
  });

  test('a connection is renamed in place, or told that the name will not do', async (t) => {
    const server = await serve(t);
    const ann = await (await Client.open(t, server, 'ann')).join('hall');
    ann.send({ type: 'rename', name: 'Anna' });
    await eventually(() => assert.equal(ann.roster('hall').ann.name, 'Anna'));
    for (const name of ['', 7, 'x'.repeat(513)]) ann.send({ type: 'rename', name });
    await eventually(() => assert.equal(ann.messagesLike({ code: 'BAD_NAME' }).length, 3));
    assert.equal(ann.roster('hall').ann.name, 'Anna');
  });

  test('a subprotocol is echoed', async (t) => {
    const protocols = ['svelte-realtime-cursor', 'other'];
    const client = await Client.open(t, await serve(t), 'ann', { protocols });
    assert.equal(client.socket.protocol, protocols[0]);
  });

  test('the rate limit refuses newcomers and spares those inside', async (t) => {
    const server = await serve(t, '--upgrade-rate-limit', '2');
    const inside = [await Client.open(t, server, 'ann'), await Client.open(t, server, 'bo')];
    const { status, body, headers } = await refusal(server.socketUrl());
    assert.deepEqual([status, body], [429, 'Too many upgrade requests']);
    assert.equal(headers['retry-after'], '10');
    for (const client of inside) await client.settle();
    assert.equal((await server.stats()).admission.overRate, 1);
  });
});

describe('the room', () => {
  for (const [flags, cursorSchema, presenceSchema] of [
    [['--max-schema', '3'], 3, 1],
    [['--no-dictionary'], 1, 1],
    [['--no-binary'], undefined, undefined],
  ]) {
    test(`${flags.join(' ')} lowers what a schema 4 client gets`, async (t) => {
      const client = await Client.open(t, await serve(t, ...flags), 'ann', { schema: 4 });
      await client.join('hall');
      client.move('hall', { x: 1, y: 2 });
      await client.gets({ event: 'update', schema: cursorSchema });
      await client.gets({ event: 'state', schema: presenceSchema });
    });
  }

  for (const flag of ['--throttle', '--topic-throttle']) {
    test(`${flag} holds back a second move`, async (t) => {
      const client = await Client.open(t, await serve(t, flag, '1000'), 'ann');
      await client.join('hall');
      const start = performance.now();
      for (const x of [1, 2]) {
        client.move('hall', { x, y: 0 });
        await eventually(() => assert.equal(client.cursors('hall').ann?.x, x));
      }
      assert.ok(performance.now() - start > 900);
    });
  }

  test('--min-move holds back a wobble, and then sends where it came to rest', async (t) => {
    const server = await serve(t, '--min-move', '2.5');
    const client = await (await Client.open(t, server, 'ann')).join('hall');
    for (const x of [10, 12]) {
      client.move('hall', { x, y: 0 });
      await eventually(() => assert.equal(client.cursors('hall').ann?.x, x));
    }
    assert.equal((await server.stats()).cursor.jitterDropped, 1);
  });

  test('a client sets any field but its identity, and transient ones are not kept', async (t) => {
    const server = await serve(t, '--transient', 'typing, dragging');
    const ann = await (await Client.open(t, server, 'ann')).join('hall');
    ann.update('hall', { name: 'Bo' });
    ann.update('hall', { id: 'bo' });
    ann.update('hall', { mood: 'calm', dragging: true });
    const kept = { id: 'ann', name: 'ANN', mood: 'calm' };
    await eventually(() => assert.deepEqual(ann.roster('hall').ann, { ...kept, dragging: true }));
    const bo = await (await Client.open(t, server, 'bo')).join('hall');
    assert.deepEqual(bo.roster('hall').ann, kept);
  });

  for (const [flag, timesPassedOver] of [
    ['--backpressure', ({ cursor }) => cursor.bpSkips],
    ['--max-backpressure', ({ hub }) => hub.droppedOverBackpressure],
  ]) {
    test(`${flag} passes over a client with a queue, which then catches up`, async (t) => {
      const server = await serve(t, flag, '1');
      const topics = Array.from({ length: 20 }, (_, index) => `room-${index}`);
      const client = await (await Client.open(t, server, 'ann', { schema: 2 })).join(...topics);
      // Only full kernel buffers are sure to make a queue.
      const padding = 'p'.repeat(7000);
      let x = 0;
      const changeAll = () => {
        x++;
        for (const topic of topics) {
          client.move(topic, { x, y: 0, padding });
          client.update(topic, { x });
        }
      };
      client.socket.pause();
      await eventually(async () => {
        changeAll();
        assert.ok(timesPassedOver(await server.stats()) > 0);
      }, 60_000);
      changeAll();
      client.socket.resume();
      await eventually(() => {
        for (const topic of topics) {
          assert.deepEqual([client.cursors(topic).ann?.x, client.roster(topic).ann?.x], [x, x]);
        }
      });
    });
  }

  test('a message that inflates past the limit is refused', async (t) => {
    const server = await serve(t, '--compression');
    const client = await Client.open(t, server, 'ann');
    client.socket.send('x'.repeat(8e6));
    assert.deepEqual(await client.closed, { code: 1009, reason: 'message too large' });
    assert.equal((await server.stats()).hub.oversizedMessages, 1);
  });
});

describe('shutdown', () => {
  for (const signal of ['SIGTERM', 'SIGINT']) {
    test(`${signal} advises, closes and exits with 0, and the port is free at once`, async (t) => {
      const server = await serve(t, '--bots', '2');
      const client = await (await Client.open(t, server, 'ann', { schema: 2 })).join('board');
      assert.equal(await server.signal(signal), 0);
      assert.deepEqual(await client.closed, { code: 1001, reason: 'Server shutting down' });
      await client.gets({ type: 'reconnect', windowMs: 5000 });
      await serve(t, '--port', server.port);
    });
  }

  test('a client that never answers does not hold the server up', async (t) => {
    const server = await serve(t);
    (await Client.open(t, server, 'ann')).socket.pause();
    assert.equal(await server.signal('SIGTERM'), 0);
  });
});
