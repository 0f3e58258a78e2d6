// One room of a connection: its subscription and status, and the parts that an application uses.
import { Cursors } from './cursors.js';
import { Presence } from './presence.js';
import { statusFrom, statusOf } from './status.js';
import { Listeners, Source } from './store.js';

/** A longer name might not fit a frame, and a server does not say which room that frame was for. */
const MAX_TOPIC_LENGTH = 256;
/** The denials of a subscribe that are no verdict, and the waits before asking again. */
const FAILURES = ['INTERNAL_ERROR', 'RATE_LIMITED'];
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 32_000;
/** The key, among the refusals, of the subscription itself. */
const SUBSCRIPTION = 'hub subscribe';

/**
 * @typedef {import('./status.js').Status} Status
 * @typedef {import('./status.js').Refusal} Refusal
 * @typedef {(message: string | object) => boolean} Send
 */

/**
 * @typedef {object} Reaction
 * @property {string} event
 * @property {any} data The sender's, so treat it as any user's input.
 * @property {any} from The sender's identity as the server gives it, or null.
 */

/**
 * @typedef {object} Reactions
 * @property {(event: string, data?: unknown) => boolean} send Sends an event to the others, which
 *   nobody keeps. It gives false, and drops the event, if no socket is open.
 * @property {(listener: (reaction: Reaction) => void) => () => void} listen Tells of the others'
 *   reactions, until the function that it returns is called.
 */

/**
 * @template Data what a cursor is, such as `{x, y, tool}`
 * @template Member a user's identity and fields, such as `{id, name, typing}`
 * @typedef {object} Room
 * @property {string} topic
 * @property {import('./store.js').Store<Status>} status
 * @property {import('./cursors.js').RoomCursors<Data, Member>} cursors
 * @property {import('./presence.js').RoomPresence<Member>} presence
 * @property {Reactions} reactions
 * @property {() => void} leave Ends this use of the room; a second call does nothing. After the
 *   last use, the others see this user go, and what was set is forgotten.
 */

export class Membership {
  /** The uses that have not left. */
  uses = 0;
  /** @type {Omit<Room<any, any>, 'leave'>} */
  parts;
  #topic;
  #send;
  #nextRef;
  #cursors;
  #presence;
  /** @type {Listeners<Reaction>} */
  #reactions = new Listeners();
  #status = new Source(statusOf('connecting'));
  /** @type {Status | null} the status whenever the room is not on an open socket */
  #down = statusOf('connecting');
  /** @type {Map<string, Refusal>} */
  #refusals = new Map();
  #ref = 0;
  /** @type {Refusal | 'subscribed' | null} the latest answer to the subscribe */
  #answer = null;
  #retries = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retryTimer;

  /**
   * @param {string} topic
   * @param {Send} send
   * @param {() => number} nextRef
   */
  constructor(topic, send, nextRef) {
    this.#topic = topic;
    this.#send = (/** @type {string | object} */ message) => !this.#down && send(message);
    this.#nextRef = nextRef;
    this.#cursors = new Cursors(topic, this.#send);
    this.#presence = new Presence(topic, this.#send);
    this.parts = {
      topic,
      status: this.#status.store,
      cursors: this.#cursors.parts,
      presence: this.#presence.parts,
      reactions: {
        send: (event, data) => {
          if (typeof event !== 'string')
            throw new TypeError('a reaction needs the name of an event');
          return this.#send({ type: 'game', event, data, topic });
        },
        listen: this.#reactions.add,
      },
    };
  }

  /** @param {Status | null} down null if a socket has just opened */
  connectionChanged(down) {
    const isValid = this.#topic !== '' && this.#topic.length <= MAX_TOPIC_LENGTH;
    this.#down = isValid ? down : statusOf('denied', 'INVALID_TOPIC');
    clearTimeout(this.#retryTimer);
    if (!this.#down) {
      this.#refusals.clear();
      this.#answer = null;
      this.#retries = 0;
      this.#cursors.reset();
      this.#presence.reset();
      this.#subscribe();
    }
    this.#statusChanged();
  }

  leave() {
    this.#send({ type: 'unsubscribe', topic: this.#topic });
    this.connectionChanged(statusOf('offline', 'CLOSED'));
  }

  /**
   * Takes an event, which nobody sees before `publish`.
   * @param {string} service the channel's name, such as `cursor`
   * @param {import('./wire/receiver.js').TopicEvent} received
   */
  apply(service, received) {
    if (service === 'cursor') this.#cursors.apply(received);
    if (service === 'presence') this.#presence.apply(received);
    if (service === 'reaction') {
      const { event, data, from = null } = received;
      this.#reactions.tell(() => ({ event, data, from }));
    }
  }

  publish() {
    this.#cursors.publish();
    this.#presence.publish();
  }

  /** @param {Record<string, unknown>} frame a control frame that names this topic */
  control({ type, ref, service, wants, cause, reason }) {
    const request = `${service} ${wants}`;
    if (type === 'subscribed' && ref === this.#ref) {
      this.#answer = 'subscribed';
      this.#presence.subscribed();
    } else if (type === 'subscribe-denied' && ref === this.#ref) {
      this.#denied(String(reason));
    } else if (type === 'refused') {
      this.#refusals.set(request, { wants, cause, reason: String(reason) });
    } else if (type === 'refusal-ended' && this.#refusals.delete(request)) {
      if (request === SUBSCRIPTION) this.#cursors.watch();
      if (service === 'cursor') this.#cursors.sendAgain();
      if (service === 'presence') this.#presence.sendAgain();
    } else {
      return;
    }
    this.#statusChanged();
  }

  #subscribe() {
    this.#ref = this.#nextRef();
    this.#send({ type: 'subscribe', topic: this.#topic, ref: this.#ref });
    this.#cursors.watch();
    this.#presence.sendUnsent();
  }

  /** @param {string} reason */
  #denied(reason) {
    const failed = FAILURES.includes(reason);
    this.#answer = { wants: 'subscribe', cause: failed ? 'failed' : 'denied', reason };
    clearTimeout(this.#retryTimer);
    if (!failed) return;
    const waitMs = Math.min(FIRST_RETRY_MS * 2 ** this.#retries++, LONGEST_RETRY_MS);
    this.#retryTimer = setTimeout(
      () => {
        // A server that tells of its refusals tries again by itself.
        if (this.#answer !== 'subscribed' && !this.#refusals.has(SUBSCRIPTION)) this.#subscribe();
      },
      waitMs * (1 + Math.random()),
    );
  }

  #statusChanged() {
    const refusals = [...this.#refusals.values()];
    const answer = this.#answer;
    if (answer && answer !== 'subscribed' && !this.#refusals.has(SUBSCRIPTION)) {
      refusals.push(answer);
    }
    const status = this.#down ?? statusFrom(refusals, answer !== null);
    const isOut = status.state === 'denied' || status.reason === 'CLOSED';
    // While offline or connecting the lists stay as they were, as the last that is known.
    if (isOut || status.state === 'live' || status.state === 'full') {
      this.#cursors.listing.isEmpty = isOut;
      this.#presence.listing.isEmpty = isOut;
    }
    this.#status.set(status);
    this.publish();
  }
}
