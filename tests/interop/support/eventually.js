import { setTimeout as sleep } from 'node:timers/promises';

/** Runs `check` until it stops throwing, and gives its result, or its last error at the timeout. */
export async function eventually(check, timeoutMs = 20_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(25);
  }
}
