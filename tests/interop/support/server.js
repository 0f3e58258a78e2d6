// Runs the reference tool's server for a test.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const START_TIMEOUT_MS = 30_000;
const STOP_TIMEOUT_MS = 5_000;

/** Each server over Beast, with a topic that it has and the token that it may need. */
export const beastPrograms = [
  { variable: 'ROOMWIRE_TOOL', words: ['serve', '--port', '0'], topic: 'hall' },
  { variable: 'ROOMWIRE_TOOL', words: ['serve', '--port', '0', '--threads', '2'], topic: 'hall' },
  { variable: 'ROOMWIRE_BEAST_ROOM', words: ['0'], topic: 'hall' },
  { variable: 'ROOMWIRE_BEAST_PRIVATE_ROOMS', words: ['0'], topic: 'design', token: 'admin-token' },
  { variable: 'ROOMWIRE_BEAST_WHITEBOARD', words: ['0'], topic: 'plans', token: 'ann' },
];

/**
 * Starts `$ROOMWIRE_TOOL serve` with `flags` and resolves once it listens. It takes any free port
 * unless `flags` names one. The caller awaits `stop()`, which may be called more than once and
 * rejects if the server had already died, so a crash or a sanitizer's report fails the test.
 */
export function startServer(...flags) {
  const port = flags.includes('--port') ? [] : ['--port', '0'];
  return startProgram('ROOMWIRE_TOOL', 'serve', ...port, ...flags);
}

/** The path of a built program, which the build puts in this environment variable. */
export function programPath(variable) {
  const path = process.env[variable];
  if (!path) throw new Error(`set ${variable} to the path of the built program`);
  return path;
}

/** As `startServer`, for any program that prints the same `listening on` line. */
export function startProgram(variable, ...args) {
  return startCommand(programPath(variable), args);
}

/** The same, with further environment variables. */
export function startProgramWithEnv(env, variable, ...args) {
  return startCommand(programPath(variable), args, { ...process.env, ...env });
}

/** The same, for a program that may have only `files` file descriptors. */
export function startProgramWithFiles(files, variable, ...args) {
  const script = `ulimit -n ${files} && exec "$@"`;
  const suppressions = fileURLToPath(new URL('few-files.supp', import.meta.url));
  const env = { ...process.env, UBSAN_OPTIONS: `suppressions='${suppressions}'` };
  return startCommand('sh', ['-c', script, 'sh', programPath(variable), ...args], env);
}

async function startCommand(command, args, env = process.env) {
  const child = spawn(command, args, { env, stdio: ['ignore', 'pipe', 'pipe'] });
  let stderr = '';
  child.stderr.on('data', (bytes) => {
    stderr += bytes;
    process.stderr.write(bytes);
  });
  await once(child, 'spawn');
  const exited = once(child, 'exit').then(([code, signal]) => signal ?? code);
  const url = await listeningUrl(child, exited);

  let stopped;
  return {
    url,
    port: new URL(url).port,
    socketUrl: (query = {}) => `${url.replace('http', 'ws')}/ws?${new URLSearchParams(query)}`,
    stats: async () => (await fetch(`${url}/stats`)).json(),
    stderr: () => stderr,
    closeStderr: () => once(child.stderr.destroy(), 'close'),
    stop: () => (stopped ??= stop(child, exited)),
    kill: () => {
      child.kill('SIGKILL');
      return exited;
    },
    /** Freezes the process, as a machine that hangs, and gives the function that lets it go on. */
    freeze: () => child.kill('SIGSTOP') && (() => child.kill('SIGCONT')),
    /** In place of `stop`: resolves to the exit status. */
    signal: (name) => (stopped ??= child.kill(name) && exited),
  };
}

/** Starts a server that stops when test `t` ends. */
export async function serve(t, ...flags) {
  const server = await startServer(...flags);
  t.after(server.stop);
  return server;
}

/** The same for the server of application.cpp. */
export async function serveApplication(t, ...flags) {
  const server = await startProgram('ROOMWIRE_APPLICATION', 'serve', '--port', '0', ...flags);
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
  // It may be frozen. Sent during the exit, this signal would hang the leak sanitizer.
  child.kill('SIGCONT');
  const wasRunning = child.kill('SIGTERM');
  const deadline = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS);
  const status = await exited;
  clearTimeout(deadline);
  if (!wasRunning) throw new Error(`the server ended (${status}) before it was stopped`);
  if (status !== 0 && status !== 'SIGTERM') throw new Error(`the server stopped badly (${status})`);
}
