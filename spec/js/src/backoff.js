// How long to wait before connecting again: spec/wire/session.md, "Staying alive, and closing".

const GROWTH = 2.2;
/** After a close for too much traffic, the waits start from the sixth. */
const THROTTLED_FAILURES = 5;
/** The waits start afresh only after this long, so a server that accepts and closes is spared. */
const STABLE_AFTER_MS = 5_000;
/** A `reconnect` frame counts for a close that comes up to this long after its window. */
const ADVICE_LASTS_MS = 5_000;
/** Timers overflow at about 25 days, and then fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class Backoff {
  #failures = 0;
  #openedAt = Number.POSITIVE_INFINITY;
  /** @type {{waitMs: number, until: number} | null} */
  #advice = null;

  opened() {
    this.#openedAt = performance.now();
  }

  /**
   * A server that is about to close says when to return, so that its clients do not all at once.
   * @param {Record<string, unknown>} frame a `reconnect` frame
   */
  advise({ windowMs, afterMs }) {
    if (typeof windowMs !== 'number' || windowMs <= 0) return;
    const least = typeof afterMs === 'number' ? Math.max(afterMs, 0) : 0;
    const until = performance.now() + least + windowMs + ADVICE_LASTS_MS;
    this.#advice = { waitMs: least + Math.random() * windowMs, until };
  }

  /**
   * The wait after a connection, or an attempt at one, has ended.
   * @param {boolean} throttled whether the server closed it for too much traffic
   * @param {{reconnectInterval?: number, maxReconnectInterval?: number}} options
   */
  next(throttled, { reconnectInterval = 3_000, maxReconnectInterval = 300_000 }) {
    const now = performance.now();
    const advice = this.#advice && now <= this.#advice.until ? this.#advice : null;
    if (advice || now - this.#openedAt >= STABLE_AFTER_MS) this.#failures = 0;
    this.#advice = null;
    this.#openedAt = Number.POSITIVE_INFINITY;
    if (advice) return { waitMs: Math.min(advice.waitMs, LONGEST_TIMER_MS), advised: true };

    if (throttled) this.#failures = Math.max(this.#failures, THROTTLED_FAILURES);
    const centre = Math.min(reconnectInterval * GROWTH ** this.#failures++, maxReconnectInterval);
    const waitMs = centre * (0.75 + 0.5 * Math.random());
    return { waitMs: Math.min(waitMs, LONGEST_TIMER_MS), advised: false };
  }
}
