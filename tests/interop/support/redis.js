// Runs a Redis of the test's own, on a free loopback port.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

const PASSWORD = 'open sesame';

/**
 * Starts a Redis that ends with test `t`, and with `tls`, a certificate, speaks only TLS. After
 * `crash()`, `start()` takes the same port again.
 */
export async function startRedis(t, { tls } = {}) {
  const port = await freePort();
  let child;
  let exited;

  async function start(password = PASSWORD) {
    const settings = ['--bind', '127.0.0.1', '--port', port, '--save', ''];
    if (tls) {
      settings.push('--port', '0', '--tls-port', port, '--tls-auth-clients', 'no');
      settings.push('--tls-cert-file', tls.file, '--tls-key-file', tls.keyFile);
    }
    child = spawn('redis-server', [...settings, '--requirepass', password], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    await once(child, 'spawn');
    exited = once(child, 'exit');
    for await (const line of createInterface({ input: child.stdout })) {
      if (line.includes('Ready to accept connections')) return child.stdout.resume();
    }
    throw new Error('redis-server ended before it was ready');
  }

  function crash() {
    child.kill('SIGKILL');
    return exited;
  }

  /** A counter of `INFO stats`, since the latest start. */
  async function stat(name) {
    const env = { ...process.env, REDISCLI_AUTH: PASSWORD };
    const words = ['-h', '127.0.0.1', '-p', port, 'info', 'stats'];
    const { stdout } = await promisify(execFile)('redis-cli', words, { env });
    return Number(new RegExp(`^${name}:(\\d+)`, 'm').exec(stdout)[1]);
  }

  await start();
  t.after(crash);
  const [scheme, query] = tls ? ['rediss', `?ssl_ca_certs=${tls.file}`] : ['redis', ''];
  const url = (password = PASSWORD) =>
    `${scheme}://:${encodeURIComponent(password)}@127.0.0.1:${port}${query}`;
  return { url, password: PASSWORD, start, crash, stat };
}

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return String(port);
}
