// One WebSocket after another: it connects, notices silence, and reconnects.
import { Backoff } from './backoff.js';
import { statusOf } from './status.js';
import { utf8Size } from './wire/bytes.js';

/** By default a server takes only control frames that are smaller than this. */
export const FRAME_LIMIT = 8192;

/** Silence for this long brings a probe, and no answer in this much more ends the socket. */
const QUIET_MS = 6_000;
const ANSWER_MS = 8_000;
/** Browsers hide pings. No topic is empty, so this is answered without troubling the host. */
const PROBE = '{"type":"subscribe","topic":"","ref":0}';

/** @type {Record<number, string | undefined>} the close codes that forbid reconnecting */
const DENIALS = { 1008: 'POLICY_VIOLATION', 4401: 'UNAUTHENTICATED', 4403: 'FORBIDDEN' };
const TOO_MUCH_TRAFFIC = 4429;
const MESSAGE_TOO_LARGE = 1009;

/** Signs that the network may have changed, or that the device has slept. */
const WAKING_EVENTS = ['online', 'visibilitychange'];

/**
 * @typedef {string | URL | (() => string | URL | Promise<string | URL>)} Address
 * @typedef {object} Listener
 * @property {() => void} opened
 * @property {(message: string | Uint8Array) => void} received
 * @property {(status: import('./status.js').Status) => void} down there is no open socket
 * @property {(code: string, message: string, cause?: unknown) => void} failed
 */

export class Link {
  backoff = new Backoff();
  #address;
  #options;
  #listener;
  /** @type {WebSocket | null} */
  #socket = null;
  /** Rises whenever a socket is given up, so that an address that comes late is not used. */
  #attempt = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} for the next probe, failure or attempt */
  #timer;
  /** @type {(() => void) | null} what the timer will do, if a waking event may do it sooner */
  #onWaking = null;
  /** The bytes of the largest message sent on this socket. */
  #largest = 0;
  /** A size for which the server has closed a socket. Sent again, it would close each new one. */
  #tooLarge = Number.POSITIVE_INFINITY;

  /**
   * @param {Address} address
   * @param {import('./connection.js').Options} options read at each use
   * @param {Listener} listener
   */
  constructor(address, options, listener) {
    this.#address = address;
    this.#options = options;
    this.#listener = listener;
  }

  /** Connects now, in place of any socket or wait. */
  start() {
    const Socket = this.#options.WebSocket ?? globalThis.WebSocket;
    if (!Socket) throw new TypeError('there is no global WebSocket: use connect(url, {WebSocket})');
    for (const type of WAKING_EVENTS) globalThis.addEventListener?.(type, this.#wake);
    this.#tooLarge = Number.POSITIVE_INFINITY;
    this.#connect(statusOf('connecting'));
  }

  /** @param {import('./status.js').Status} status */
  stop(status) {
    for (const type of WAKING_EVENTS) globalThis.removeEventListener?.(type, this.#wake);
    this.#release();
    this.#listener.down(status);
  }

  /**
   * @param {string} text
   * @returns {boolean} false if it was dropped, for want of an open socket or for its size
   */
  send(text) {
    if (this.#socket?.readyState !== 1) return false;
    const size = utf8Size(text);
    if (size >= this.#tooLarge) {
      this.#reportTooLarge(size);
      return false;
    }
    this.#largest = Math.max(this.#largest, size);
    this.#socket.send(text);
    return true;
  }

  /**
   * Gives up the socket, and tries again after a wait.
   * @param {string} cause
   */
  retry(cause) {
    this.#release();
    const throttled = cause === 'RATE_LIMITED';
    const { waitMs, advised } = this.backoff.next(throttled, this.#options);
    const offline = statusOf('offline', advised ? 'RESTARTING' : cause);
    this.#after(waitMs, () => this.#connect(offline), !advised && !throttled);
    this.#listener.down({ ...offline, retryAt: Date.now() + waitMs });
  }

  /** @param {import('./status.js').Status} status what to show meanwhile */
  async #connect(status) {
    this.#release();
    const attempt = this.#attempt;
    this.#after(QUIET_MS + ANSWER_MS, this.#giveUp, false);
    this.#listener.down(status);
    try {
      const address = await (typeof this.#address === 'function' ? this.#address() : this.#address);
      if (attempt === this.#attempt) this.#open(address);
    } catch (cause) {
      if (attempt !== this.#attempt) return;
      this.retry('BAD_URL');
      this.#listener.failed('BAD_URL', `no URL to connect to: ${cause}`, cause);
    }
  }

  /** @param {string | URL} address */
  #open(address) {
    if (!address) throw new TypeError(`the URL is ${JSON.stringify(address)}`);
    const url = new URL(address, globalThis.location?.href).href.replace(/^http/, 'ws');
    /** @type {WebSocket} */
    const socket = new (this.#options.WebSocket ?? WebSocket)(url);
    let cause = 'UNREACHABLE';
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => {
      cause = 'CONNECTION_LOST';
      this.backoff.opened();
      this.#heard();
      this.#listener.opened();
    };
    socket.onmessage = ({ data }) => {
      this.#heard();
      this.#listener.received(typeof data === 'string' ? data : new Uint8Array(data));
    };
    // A close follows every error, but Node's `ws` throws one that has no listener.
    socket.onerror = () => {};
    socket.onclose = ({ code, reason }) => {
      if (DENIALS[code]) this.stop(statusOf('denied', reason || DENIALS[code]));
      else this.retry(code === TOO_MUCH_TRAFFIC ? 'RATE_LIMITED' : cause);
      // With nothing large sent, it is a proxy's refusal of one of the server's messages.
      if (code === MESSAGE_TOO_LARGE && this.#largest >= FRAME_LIMIT) {
        this.#tooLarge = this.#largest;
        this.#reportTooLarge(this.#largest);
      }
    };
    this.#socket = socket;
    this.#largest = 0;
  }

  /** @param {number} size */
  #reportTooLarge(size) {
    this.#listener.failed('OUTGOING_TOO_LARGE', `the server takes no message of ${size} bytes`);
  }

  #heard() {
    this.#after(QUIET_MS, this.#probe, true);
  }

  #probe = () => {
    this.#after(ANSWER_MS, this.#giveUp, false);
    this.send(PROBE);
  };

  #giveUp = () => {
    // Node's `ws` would otherwise wait half a minute for the server to answer its close.
    const socket = /** @type {{terminate?: () => void} | null} */ (this.#socket);
    this.retry('NO_ANSWER');
    socket?.terminate?.();
  };

  /** @param {Event} event */
  #wake = ({ type }) => {
    if (type === 'online' || !document.hidden) this.#onWaking?.();
  };

  /**
   * @param {number} delayMs
   * @param {() => void} work
   * @param {boolean} orOnWaking
   */
  #after(delayMs, work, orOnWaking) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(work, delayMs);
    this.#onWaking = orOnWaking ? work : null;
  }

  #release() {
    this.#attempt++;
    clearTimeout(this.#timer);
    const socket = this.#socket;
    this.#socket = null;
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close(1000);
  }
}
