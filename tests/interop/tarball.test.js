// The browser package as users get it: packed, and installed outside the checkout.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, extname, join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { compile } from 'svelte/compiler';
import WebSocket from 'ws';
import { bystander, onlyCursor } from './support/board.js';
import { inEachBrowser } from './support/browser.js';
import { eventually } from './support/eventually.js';
import { serve } from './support/server.js';

const source = fileURLToPath(new URL('../../spec/js', import.meta.url));
const modules = fileURLToPath(new URL('../node_modules', import.meta.url));
const read = (...path) => readFileSync(join(...path), 'utf8');
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8' });

const app = mkdtempSync(join(tmpdir(), 'roomwire-app-'));
after(() => rmSync(app, { recursive: true }));
run(source, 'npm', 'pack', '--silent', '--pack-destination', app);
const [tarball] = readdirSync(app);
writeFileSync(join(app, 'package.json'), '{"type":"module"}');
run(app, 'npm', 'install', '--silent', '--offline', '--no-audit', `./${tarball}`);
const installed = join(app, 'node_modules/roomwire');

/** Bundles as a user's tools would. The frameworks are the tests', and `roomwire` is the tarball's. */
async function bundle(options, generate = 'client') {
  const svelte = {
    name: 'svelte',
    setup: (builder) =>
      builder.onLoad({ filter: /\.svelte$/ }, ({ path }) => ({
        contents: compile(read(path), { generate }).js.code,
      })),
  };
  const fixed = { bundle: true, write: false, format: 'esm', jsx: 'automatic', plugins: [svelte] };
  const { outputFiles } = await build({ ...fixed, nodePaths: [modules], ...options });
  return outputFiles[0].text;
}

test('it brings no other package, and its version and licence are the project’s', () => {
  assert.deepEqual(readdirSync(dirname(installed)).sort(), ['.package-lock.json', 'roomwire']);
  const [, version] = /project\(roomwire VERSION (\S+)/.exec(read(source, '../../CMakeLists.txt'));
  assert.equal(JSON.parse(read(installed, 'package.json')).version, version);
  assert.equal(read(installed, 'LICENSE'), read(source, '../../LICENSE'));
});

test('it exports `connect`, and nothing else', () => {
  const script = `console.log(Object.keys(await import('roomwire')).join());
    await import('roomwire/src/wire/index.js').catch(({ code }) => console.log(code));`;
  const printed = run(app, process.execPath, '--input-type=module', '--eval', script);
  assert.equal(printed, 'connect\nERR_PACKAGE_PATH_NOT_EXPORTED\n');
});

test('the whole client is at most 12 kB, minified and gzipped', async (t) => {
  const stdin = { contents: "export { connect } from 'roomwire';", resolveDir: app };
  const { length } = gzipSync(await bundle({ stdin, minify: true }));
  t.diagnostic(`${length} bytes`);
  assert.ok(length <= 12_000, `${length} bytes`);
});

test('the pages that the READMEs print are the plain example', () => {
  const example = read(installed, 'examples/plain/index.html');
  assert.ok(read(installed, 'README.md').includes(example));
  const [, excerpt] = /^```js\n(.*?)^ *\/\/ Draw/ms.exec(read(source, '../../README.md'));
  const withoutLayout = (code) => code.replace(/\s+/g, '');
  assert.ok(withoutLayout(example).includes(withoutLayout(excerpt)));
});

test('its types take right use, and refuse wrong use', () => {
  writeFileSync(
    join(app, 'use.ts'),
    `import { connect, type Cursor, type Room } from 'roomwire';
     type Pen = { x: number; y: number; tool: 'pen' };
     type Member = { name: string; typing?: boolean };
     const room: Room<Pen, Member> = connect(async () => '/ws').room('board');
     room.cursors.smoothed.subscribe((all: Cursor<Pen>[]) => all.map(({ data }) => data.x));
     room.presence.update({ typing: null });
     connect('/ws', { WebSocket }).room('any').presence.update({ free: new Date() });
     // @ts-expect-error
     room.cursors.move({ x: 1, y: 2, tool: 'axe' });
     // @ts-expect-error
     room.presence.get()[0].nmae;
     // @ts-expect-error
     room.status.get().state === 'online';`,
  );
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022'];
  assert.equal(run(app, join(modules, '.bin/tsc'), ...flags, 'use.ts'), '');
});

test('the React and Svelte examples render on a server, and open nothing there', async () => {
  const contents = `
    import { createElement } from 'react';
    import { renderToString } from 'react-dom/server.browser';
    import { render } from 'svelte/server';
    import { Room as ReactRoom } from './react/Room.jsx';
    import SvelteRoom from './svelte/Room.svelte';
    console.log(renderToString(createElement(ReactRoom, { topic: 'a' })), render(SvelteRoom).body);
    process.exit();`;
  const stdin = { contents, resolveDir: join(installed, 'examples') };
  writeFileSync(
    join(app, 'ssr.cjs'),
    await bundle({ stdin, platform: 'node', format: 'cjs' }, 'server'),
  );
  writeFileSync(join(app, 'guard.cjs'), 'globalThis.WebSocket = function () { process.exit(1); };');
  assert.match(
    run(app, process.execPath, '-r', './guard.cjs', 'ssr.cjs'),
    /Connecting.*Connecting/s,
  );
});

for (const [flags, schema] of [
  [[], 128],
  [['--max-schema', '3'], 3],
  [['--no-binary'], undefined],
]) {
  test(`it runs a room in Node, against serve ${flags.join(' ')}`, async (t) => {
    writeFileSync(join(app, 'entry.js'), "export { connect } from 'roomwire';");
    const { connect } = await import(pathToFileURL(join(app, 'entry.js')));
    const server = await serve(t, ...flags);
    const schemas = new Set();
    const [ann, bo] = ['ann', 'bo'].map((id) => {
      const options = { WebSocket, onError: assert.fail };
      const connection = connect(async () => server.socketUrl({ id, name: id }), options);
      connection.listen(({ events }) => events.map((event) => schemas.add(event.schema)));
      t.after(connection.close);
      return connection.room('board');
    });
    const dataSeen = (wanted) =>
      eventually(() =>
        assert.deepEqual(
          bo.cursors.get().map(({ user, data }) => [user.id, data]),
          wanted.map((data) => ['ann', data]),
        ),
      );
    ann.presence.update({ typing: true });
    for (const data of [
      { x: 1, y: 2 },
      { x: 5000000.25, y: 0.1, tool: 'pen' },
      { x: 5000003.1, y: 0.7, tool: 'pen' },
    ]) {
      ann.cursors.move(data);
      await dataSeen([data]);
    }
    ann.cursors.hide();
    await dataSeen([]);
    assert.deepEqual(ann.cursors.get(), []);
    assert.ok(schemas.has(schema), [...schemas].join());

    const heard = new Promise(bo.reactions.listen);
    ann.reactions.send('wave', 1);
    assert.deepEqual(await heard, { event: 'wave', data: 1, from: { id: 'ann', name: 'ann' } });
    const others = () => bo.presence.get().filter(({ id }) => id !== 'bo');
    await eventually(() => assert.deepEqual(others(), [{ id: 'ann', name: 'ann', typing: true }]));
    ann.leave();
    await eventually(() => assert.deepEqual(others(), []));
  });
}

/** Serves the installed examples from another origin, with the address of a server that allows it. */
async function serveExamples(t) {
  const site = createServer(async ({ url }, response) => {
    const path = join(app, url.replace(/^\/plain\/node_modules/, '/node_modules'));
    const isEntry = /^\/\w+\/main\.jsx?$/.test(url);
    const text = await (isEntry ? bundle({ entryPoints: [path] }) : readFile(path, 'utf8')).catch(
      () => '',
    );
    response.setHeader('Content-Type', extname(path) === '.html' ? 'text/html' : 'text/javascript');
    response.end(text.replace('ws://127.0.0.1:8080/ws', server.socketUrl({ name: 'Ann' })));
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    site.close();
    site.closeAllConnections();
  });
  const origin = `http://127.0.0.1:${site.address().port}`;
  const server = await serve(t, '--allow-origin', origin);
  return { origin, server };
}

cpSync(join(installed, 'examples'), app, { recursive: true });
inEachBrowser('the packed examples', (visit) => {
  for (const name of ['plain', 'react', 'svelte']) {
    test(`${name} shows the others, and is seen`, async (t) => {
      const { origin, server } = await serveExamples(t);
      const cy = await bystander(t, server);
      const ann = await visit(t, `${origin}/${name}/index.html`);
      await ann.sees('#people', 'CY, Ann');
      await ann.page.mouse.move(120, 340);
      await onlyCursor(cy, (data) => assert.deepEqual(data, { x: 120, y: 340 }));
      for (const x of [200, 400]) {
        cy.move('board', { x, y: 100 });
        await eventually(async () => assert.equal((await ann.boxes('#cursors div'))[0]?.x, x));
      }
      await ann.sees('#cursors div', '↖ CY');
      assert.equal((await server.stats()).hub.connections, 2);
    });
  }
});
