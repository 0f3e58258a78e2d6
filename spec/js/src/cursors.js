// A room's cursors: one's own on the way out, and the others' on the way in.
import { Listing } from './listing.js';
import { onceAFrame } from './once-a-frame.js';
import { Smoother } from './smoother.js';
import { Source } from './store.js';
import { CursorStore, cursorEntries } from './wire/stores.js';

/**
 * @template Data
 * @template User
 * @typedef {object} Cursor
 * @property {string} key Names the cursor for as long as its connection lasts.
 * @property {User} user Its owner's identity, as the server gives it.
 * @property {Data} data What its owner last gave to `move`, so treat it as any user's input.
 */

/**
 * A part of the canvas, in the units of the cursors' `x` and `y`.
 * @typedef {{x: number, y: number, w: number, h: number, zoom?: number}} Rect
 */

/**
 * @template T
 * @typedef {import('./store.js').Store<T>} Store
 */

/**
 * @template Data
 * @template User
 * @typedef {object} RoomCursors
 * @property {() => Cursor<Data, User>[]} get The others' cursors, without those that are hidden or
 *   out of view. It is the same array until something changes.
 * @property {Store<Cursor<Data, User>[]>['subscribe']} subscribe Calls back at once and at each
 *   change, until the function that it returns is called.
 * @property {Store<Cursor<Data, User>[]>} smoothed The same cursors, gliding between the positions
 *   that arrive. While it has a subscriber, it changes at each animation frame until they rest.
 * @property {Store<Cursor<Data | undefined, User>[]>} outOfView The cursors that the server has
 *   said are outside the viewport, each with the last data that came, if any did.
 * @property {(data: Data) => void} move Sets this user's cursor. The latest goes once a frame.
 * @property {() => void} hide Takes this user's cursor off the others' lists until the next move.
 * @property {(rect: Rect) => void} setViewport Says what this page shows, so that a server which
 *   culls can leave out the rest. A rect with no area is passed over.
 */

/** @typedef {Cursor<any, any>} AnyCursor */

export class Cursors {
  /** @type {RoomCursors<any, any>} */
  parts;
  /** @type {Listing<AnyCursor>} */
  listing = new Listing();
  #topic;
  #send;
  /** @type {Map<string, string>} the latest frame of each type, to send and to send again */
  #frames = new Map();
  /** @type {Map<string, string>} */
  #sent = new Map();
  #flushSoon = onceAFrame(() => this.#flush());

  #store = new CursorStore();
  /** Whether the store is to be shown. A new one waits for its positions, so that nothing blinks. */
  #isReady = false;
  #shown = new Source(/** @type {AnyCursor[]} */ ([]));
  #outOfView = new Source(/** @type {AnyCursor[]} */ ([]));
  #smoothed = new Source(/** @type {AnyCursor[]} */ ([]));
  /** @type {Smoother | null} only while the smoothed cursors are watched */
  #smoother = null;
  #animateSoon = onceAFrame(() => this.#animate());
  /** @type {import('./wire/receiver.js').TopicEvent | null} the latest that is not yet published */
  #latest = null;

  /**
   * @param {string} topic
   * @param {import('./room.js').Send} send
   */
  constructor(topic, send) {
    this.#topic = topic;
    this.#send = send;
    this.parts = {
      ...this.#shown.store,
      smoothed: this.#smoothed.store,
      outOfView: this.#outOfView.store,
      move: (data) => {
        // JSON would turn these into null, and the cursor would be nowhere with no word of why.
        if ([data?.x, data?.y].some((n) => typeof n === 'number' && !Number.isFinite(n))) {
          throw new RangeError(`a cursor cannot be at ${data.x}, ${data.y}`);
        }
        this.#set('cursor', { data: data ?? null });
      },
      hide: () => {
        if (this.#frames.has('cursor')) this.#set('cursor', { data: null });
      },
      setViewport: ({ x, y, w, h, zoom = 1 }) => {
        if (![x, y, w, h, zoom].every(Number.isFinite) || zoom <= 0) {
          throw new RangeError('a viewport needs finite x, y, w and h, and a zoom above 0');
        }
        if (w > 0 && h > 0) this.#set('cursor-viewport', { rect: { x, y, w, h, zoom } });
      },
    };
  }

  /** Forgets what an earlier socket said, since a restarted server gives its keys to others. */
  reset() {
    this.#store = new CursorStore();
    this.#isReady = false;
  }

  watch() {
    this.#send({ type: 'cursor-snapshot', topic: this.#topic });
    this.sendAgain();
  }

  sendAgain() {
    this.#sent.clear();
    this.#flush();
  }

  /** @param {import('./wire/receiver.js').TopicEvent} received */
  apply(received) {
    this.#store.apply(received.event, received.data, received.schema);
    this.#latest = received;
    this.#isReady ||= !['time', 'you', 'catalog'].includes(received.event);
    if (this.#isReady) this.listing.markChanged();
  }

  publish() {
    /** @param {AnyCursor} cursor */
    const isOthers = ({ key }) => key !== this.#store.self;
    const cursors = this.listing.rebuild(() =>
      this.#store
        .list()
        .filter((cursor) => isOthers(cursor) && cursor.data !== null)
        .map((cursor) => [cursor.key, cursor]),
    );
    if (!cursors) return;

    this.#smooth(cursors);
    this.#outOfView.set(this.listing.isEmpty ? [] : this.#store.listOutOfView().filter(isOthers));
    this.#shown.set(cursors);
  }

  /** @param {AnyCursor[]} cursors */
  #smooth(cursors) {
    const latest = this.#latest;
    this.#latest = null;
    if (!this.#smoothed.isWatched) {
      this.#smoother = null;
      this.#smoothed.set(cursors);
      return;
    }
    const now = performance.now();
    if (!this.#smoother) {
      this.#smoother = new Smoother();
      this.#smoother.update(this.#shown.store.get(), now);
    }
    const entries = latest?.event === 'changes' ? cursorEntries(latest.event, latest.data) : [];
    const resting = entries.filter(({ kind }) => kind === 'rest').map(({ key }) => key);
    this.#smoother.update(cursors, now, latest?.t, new Set(resting));
    this.#animateSoon();
  }

  #animate() {
    const smoother = this.#smoother;
    if (!smoother) return;
    const now = performance.now();
    const cursors = this.#shown.store.get().map((cursor) => smoother.place(cursor, now));
    if (smoother.isMoving) this.#animateSoon();
    this.#smoothed.set(cursors);
  }

  /**
   * @param {string} type
   * @param {object} members
   */
  #set(type, members) {
    this.#frames.set(type, JSON.stringify({ type, topic: this.#topic, ...members }));
    this.#flushSoon();
  }

  #flush() {
    for (const [type, frame] of this.#frames) {
      if (this.#sent.get(type) !== frame && this.#send(frame)) this.#sent.set(type, frame);
    }
  }
}
