// A connection to a server: its greeting, its rooms, and the routing of messages to them.
import { Link } from './link.js';
import { Membership } from './room.js';
import { statusOf } from './status.js';
import { Listeners } from './store.js';
import { WireError } from './wire/bytes.js';
import { EXTENDED_SCHEMA } from './wire/extended-format.js';
import { CURSOR_PREFIX, capabilities, Receiver } from './wire/receiver.js';

/** A server acts on no more `resume` frames than this. */
const MAX_SESSIONS = 4;
/** The types of the frames that say that the server has discarded one of ours. */
const ERROR_TYPES = ['error', 'game-denied', 'message-overloaded'];

/**
 * @typedef {object} Options
 * @property {new (url: string) => any} [WebSocket] For where there is no global one.
 * @property {(error: Error & {code: string}) => void} [onError] Hears of what the status does not
 *   say, such as a frame that the server has discarded. The default is `console.warn`.
 * @property {number} [reconnectInterval] The first wait before reconnecting, in ms: 3,000.
 * @property {number} [maxReconnectInterval] What the waits grow to, in ms: 300,000.
 * @property {number} [maxSchema] The highest cursor schema to offer: 0 for JSON alone, 1 to 4, or
 *   by default 128, which is the extended wire.
 */

/**
 * A message from the server.
 * @typedef {object} Message
 * @property {string | Uint8Array} raw As it came.
 * @property {import('./wire/receiver.js').TopicEvent[]} events The events that it holds, each with
 *   its `topic`, `event` and `data`.
 * @property {Record<string, unknown>} [control] The parsed message, if it is any other JSON object.
 */

/**
 * @typedef {object} Connection
 * @property {<Data = any, Member = any>(topic: string) => import('./room.js').Room<Data, Member>} room
 *   Enters a room, or counts one more use of it. Each call needs its own `leave`.
 * @property {(message: string | object) => boolean} send Sends a message of the application's own,
 *   an object as JSON. It gives false, and drops the message, if no socket is open or the server
 *   has closed one for a message of this size.
 * @property {(listener: (message: Message) => void) => () => void} listen Tells of every message
 *   from the server, until the function that it returns is called.
 * @property {(changes?: Options) => void} reconnect Asks for the URL and connects now, even after a
 *   denial or `close`. The rooms, and what was set in them, carry over.
 * @property {() => void} close Closes the socket and stops every timer.
 */

/**
 * Makes a connection, whose socket opens when its first room is entered.
 * @param {import('./link.js').Address} url A `ws:` or `http:` URL, which in a page may be relative,
 *   or a function, perhaps async, that is asked for one at each attempt.
 * @param {Options} [options]
 * @returns {Connection}
 */
export function connect(url, options = {}) {
  if (typeof url !== 'string' && typeof url !== 'function' && !(url instanceof URL)) {
    throw new TypeError('connect needs a URL, or a function that gives one');
  }
  const session = new Session(url, checked(options));
  return {
    room: (topic) => session.enter(topic),
    send: session.send,
    listen: session.listeners.add,
    reconnect: (changes) => session.reconnect(changes),
    close: () => session.close(),
  };
}

/**
 * A copy. A wait of 0 or NaN would never grow, so the attempts would follow each other with no pause.
 * @param {Options} options
 */
function checked(options) {
  for (const name of /** @type {const} */ (['reconnectInterval', 'maxReconnectInterval'])) {
    const { [name]: waitMs = 1 } = options;
    if (!(waitMs > 0)) throw new RangeError(`${name} must be above 0, and is ${waitMs}`);
  }
  const { maxSchema = EXTENDED_SCHEMA } = options;
  if (![0, 1, 2, 3, 4, EXTENDED_SCHEMA].includes(maxSchema)) {
    throw new RangeError(`maxSchema must be 0 to 4, or 128, and is ${JSON.stringify(maxSchema)}`);
  }
  return { ...options };
}

class Session {
  /** @type {Listeners<Message>} */
  listeners = new Listeners();
  #options;
  #link;
  #started = false;
  /** @type {import('./status.js').Status | null} null while a socket is open */
  #down = statusOf('connecting');
  #receiver = new Receiver();
  /** @type {Map<string, Membership>} */
  #rooms = new Map();
  #refs = 0;
  /** @type {string[]} of this socket, and of earlier ones that the server may still hold */
  #sessionIds = [];
  /** @type {string[]} those whose `resume` awaits its answer */
  #resuming = [];

  /**
   * @param {import('./link.js').Address} url
   * @param {Options} options
   */
  constructor(url, options) {
    this.#options = options;
    this.#link = new Link(url, options, {
      opened: () => this.#opened(),
      received: (raw) => this.#received(raw),
      down: (status) => this.#setDown(status),
      failed: (code, message, cause) => this.#report(code, message, cause),
    });
  }

  /** @param {string | object} message */
  send = (message) =>
    this.#link.send(typeof message === 'string' ? message : JSON.stringify(message));

  /**
   * @param {string} topic
   * @returns {import('./room.js').Room<any, any>}
   */
  enter(topic) {
    if (typeof topic !== 'string') throw new TypeError('the name of a room must be a string');
    if (!this.#started) this.reconnect();
    const room = this.#rooms.get(topic) ?? this.#add(topic);
    room.uses++;
    let left = false;
    const leave = () => {
      if (left) return;
      left = true;
      room.uses--;
      // A component that is unmounted and mounted again in one go never leaves.
      queueMicrotask(() => this.#removeIfUnused(topic));
    };
    return { ...room.parts, leave };
  }

  /** @param {Options} [changes] */
  reconnect(changes = {}) {
    Object.assign(this.#options, checked(changes));
    this.#link.start();
    this.#started = true;
  }

  close() {
    this.#started = true;
    this.#link.stop(statusOf('offline', 'CLOSED'));
  }

  /** @param {string} topic */
  #add(topic) {
    const room = new Membership(topic, this.send, () => ++this.#refs);
    this.#rooms.set(topic, room);
    room.connectionChanged(this.#down);
    return room;
  }

  /** @param {string} topic */
  #removeIfUnused(topic) {
    const room = this.#rooms.get(topic);
    if (!room || room.uses > 0) return;
    this.#rooms.delete(topic);
    this.#receiver.forget(CURSOR_PREFIX + topic);
    room.leave();
  }

  /** @param {import('./status.js').Status | null} status */
  #setDown(status) {
    this.#down = status;
    for (const room of [...this.#rooms.values()]) {
      // A listener may have closed or reconnected, and every room has then heard of that.
      if (this.#down === status) room.connectionChanged(status);
    }
  }

  #opened() {
    this.#receiver = new Receiver();
    const codecs = capabilities(this.#options.maxSchema ?? EXTENDED_SCHEMA);
    this.send({ type: 'hello', caps: ['batch', 'roomwire.refusals:1', ...codecs] });
    this.#resuming = [...this.#sessionIds];
    for (const sessionId of this.#resuming) {
      this.send({ type: 'resume', sessionId, lastSeenSeqs: {} });
    }
    this.#setDown(null);
  }

  /** @param {string | Uint8Array} raw */
  #received(raw) {
    const read = this.#read(raw);
    if (!read) return;
    const { events, control, tooLarge } = read;
    if (tooLarge) this.#report('INCOMING_TOO_LARGE', 'discarded a message of more than 1 MiB', raw);
    if (control) this.#control(control);
    /** @type {Set<Membership>} */
    const changed = new Set();
    for (const event of events) {
      const [, service, topic] = /^__(\w+):(.*)$/s.exec(event.topic) ?? [];
      const room = this.#rooms.get(topic);
      room?.apply(service, event);
      if (room) changed.add(room);
    }
    for (const room of changed) room.publish();
    this.listeners.tell(() => ({ raw, events, control }));
  }

  /** @param {string | Uint8Array} raw */
  #read(raw) {
    try {
      return this.#receiver.receive(raw);
    } catch (error) {
      if (!(error instanceof WireError)) throw error;
      // Later frames build on this one, and only a new socket resets both ends.
      this.#link.retry('BAD_FRAME');
      this.#report('BAD_FRAME', `refused a frame from the server: ${error.message}`, error);
      return null;
    }
  }

  /** @param {Record<string, unknown>} frame */
  #control(frame) {
    const { type, topic, sessionId } = frame;
    if (type === 'welcome' && typeof sessionId === 'string') {
      this.#sessionIds = [...this.#sessionIds, sessionId].slice(-MAX_SESSIONS);
    } else if (type === 'resumed') {
      const ended = this.#resuming.shift();
      this.#sessionIds = this.#sessionIds.filter((id) => id !== ended);
    } else if (type === 'reconnect') {
      this.#link.backoff.advise(frame);
    } else if (ERROR_TYPES.some((each) => each === type)) {
      const code = String(frame.code ?? frame.reason).toUpperCase();
      this.#report(code, `the server discarded a message: ${JSON.stringify(frame)}`, frame);
    } else if (typeof topic === 'string') {
      this.#rooms.get(topic)?.control(frame);
    }
  }

  /**
   * @param {string} code
   * @param {string} message
   * @param {unknown} cause
   */
  #report(code, message, cause) {
    const { onError = console.warn } = this.#options;
    onError(Object.assign(new Error(`roomwire: ${message}`, { cause }), { code }));
  }
}
