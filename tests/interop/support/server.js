// Runs the reference tool's server for a test.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

const START_TIMEOUT_MS = 30_000;
const STOP_TIMEOUT_MS = 5_000;

/**
 * Starts `$ROOMWIRE_TOOL serve` with `flags` and resolves once it listens. It takes any free port
 * unless `flags` names one. The caller awaits `stop()`, which may be called more than once and
 * rejects if the server had already died, so a crash or a sanitizer's report fails the test.
 */
export async function startServer(...flags) {
  const tool = process.env.ROOMWIRE_TOOL;
  if (!tool) throw new Error('set ROOMWIRE_TOOL to the path of the built roomwire tool');

  const port = flags.includes('--port') ? [] : ['--port', '0'];
  const child = spawn(tool, ['serve', ...port, ...flags], { stdio: ['ignore', 'pipe', 'inherit'] });
  await once(child, 'spawn');
  const exited = once(child, 'exit').then(([code, signal]) => signal ?? code);
  const url = await listeningUrl(child, exited);

  let stopped;
  return {
    url,
    port: new URL(url).port,
    socketUrl: (query = {}) => `${url.replace('http', 'ws')}/ws?${new URLSearchParams(query)}`,
    stats: async () => (await fetch(`${url}/stats`)).json(),
    stop: () => (stopped ??= stop(child, exited)),
  };
}

/** Starts a server that stops when test `t` ends. */
export async function serve(t, ...flags) {
  const server = await startServer(...flags);
  t.after(server.stop);
  return server;
}

async function listeningUrl(child, exited) {
  const deadline = setTimeout(() => child.kill('SIGKILL'), START_TIMEOUT_MS);
  try {
    for await (const line of createInterface({ input: child.stdout })) {
      const url = /^listening on (http:\/\/\S+)/.exec(line)?.[1];
      if (url) return url;
    }
    throw new Error(`the server ended (${await exited}) without saying where it listens`);
  } finally {
    clearTimeout(deadline);
    child.stdout.resume();
  }
}

async function stop(child, exited) {
  const wasRunning = child.kill('SIGTERM');
  const deadline = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS);
  const status = await exited;
  clearTimeout(deadline);
  if (!wasRunning) throw new Error(`the server ended (${status}) before it was stopped`);
  if (status !== 0 && status !== 'SIGTERM') throw new Error(`the server stopped badly (${status})`);
}
