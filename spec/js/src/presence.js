// A room's roster, and the fields that this user has set: spec/wire/presence.md.
import { FRAME_LIMIT } from './link.js';
import { Listing } from './listing.js';
import { isSame, Source } from './store.js';
import { utf8Size } from './wire/bytes.js';
import { isObject } from './wire/shapes.js';
import { PresenceStore } from './wire/stores.js';

/**
 * @template Member
 * @typedef {object} RoomPresence
 * @property {() => Member[]} get Each member's identity and fields, this user's too, in order of
 *   arrival. It is the same array until something changes.
 * @property {import('./store.js').Store<Member[]>['subscribe']} subscribe Calls back at once and at
 *   each change, until the function that it returns is called.
 * @property {(fields: {[Name in keyof Member]?: Member[Name] | null}) => void} update Sets some of
 *   this user's fields, which stay through reconnects. `null` clears one. A server drops the whole
 *   update, with no answer, if it has a field that this user may not set, such as `name`.
 */

/**
 * @typedef {object} Field
 * @property {unknown} value
 * @property {number} setAt
 * @property {'unsent' | 'sent' | 'seen'} progress `seen` once the value has come back in a `diff`
 */

export class Presence {
  /** @type {RoomPresence<any>} */
  parts;
  /** @type {Listing<unknown>} */
  listing = new Listing();
  #topic;
  #send;
  /** @type {Map<string, Field>} */
  #fields = new Map();
  #store = new PresenceStore();
  #hasState = false;
  #shown = new Source(/** @type {unknown[]} */ ([]));

  /**
   * @param {string} topic
   * @param {import('./room.js').Send} send
   */
  constructor(topic, send) {
    this.#topic = topic;
    this.#send = send;
    this.parts = { ...this.#shown.store, update: (fields) => this.#update(fields) };
  }

  /** The roster stays until the new socket's `state` replaces it. */
  reset() {
    this.#hasState = false;
  }

  /** A subscribe brings the roster with it, unless the host keeps joining to itself. */
  subscribed() {
    if (!this.#hasState) this.#send({ type: 'presence-snapshot', topic: this.#topic });
  }

  /** Sends what was set while offline as new, since a server takes no transient field with an age. */
  sendUnsent() {
    for (const [name, field] of this.#fields) {
      if (field.progress !== 'unsent') continue;
      if (this.#send(this.#frame({ [name]: field.value }))) field.progress = 'sent';
    }
  }

  /** The age lets a later write by another tab stand. */
  sendAgain() {
    for (const [name, { value, setAt, progress }] of this.#fields) {
      const age = progress === 'seen' ? Math.max(Date.now() - setAt, 0) : 0;
      const plain = this.#frame({ [name]: value });
      const aged = this.#frame({ [name]: value }, age);
      this.#send(utf8Size(plain) < FRAME_LIMIT && utf8Size(aged) >= FRAME_LIMIT ? plain : aged);
    }
  }

  /** @param {import('./wire/receiver.js').TopicEvent} received */
  apply({ event, data }) {
    this.#store.apply(event, data);
    this.listing.markChanged();
    if (event === 'state') {
      this.#hasState = true;
      this.sendAgain();
    } else if (event === 'diff' && isObject(data)) {
      this.#noteEchoes([data.joins, data.updates].filter(isObject).flatMap(Object.values));
    }
  }

  publish() {
    const members = this.listing.rebuild(() => this.#store.members);
    if (members) this.#shown.set(members);
  }

  /** @param {unknown} given */
  #update(given) {
    if (!isObject(given)) throw new TypeError('presence fields must be an object');
    // A copy, as the server will see it, except that `undefined` clears a field as `null` does.
    const copy = JSON.parse(JSON.stringify(given));
    const entries = Object.keys(given).map((name) => [
      name,
      Object.hasOwn(copy, name) ? copy[name] : null,
    ]);
    const progress = this.#send(this.#frame(Object.fromEntries(entries))) ? 'sent' : 'unsent';
    for (const [name, value] of entries) {
      this.#fields.set(name, { value, setAt: Date.now(), progress });
    }
  }

  /** @param {unknown[]} members */
  #noteEchoes(members) {
    for (const [name, field] of this.#fields) {
      if (field.progress !== 'sent') continue;
      if (members.some((member) => isObject(member) && isSame(member[name], field.value))) {
        field.progress = 'seen';
      }
    }
  }

  /**
   * @param {object} fields
   * @param {number} [age]
   */
  #frame(fields, age) {
    return JSON.stringify({ type: 'presence-update', topic: this.#topic, fields, age });
  }
}
