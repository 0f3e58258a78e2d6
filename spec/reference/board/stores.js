// The merge rules: how a client folds one topic's events into what it shows. An event is the same
// whether it came as JSON or in a binary frame. Entries of the wrong shape are skipped.
import { isObject } from './shapes.js';

export class CursorStore {
  /** @type {string | null} this connection's own key, once the server has said it */
  self = null;
  /** @type {Map<string, unknown>} */
  #users = new Map();
  /** @type {Map<string, unknown>} */
  #positions = new Map();

  /**
   * @param {string} event
   * @param {unknown} data
   */
  apply(event, data) {
    const entries = cursorEntries(event, data);
    // Positions outlive a catalog, so those that it leaves out are hidden, not lost.
    if (event === 'catalog' && Array.isArray(data)) this.#users.clear();
    for (const entry of entries) {
      if (event === 'catalog' || event === 'join') {
        this.#users.set(entry.key, entry.user ?? null);
      } else if (event === 'bulk' || event === 'update') {
        this.#positions.set(entry.key, entry.data);
      } else if (event === 'remove') {
        this.#users.delete(entry.key);
        this.#positions.delete(entry.key);
      } else if (event === 'you') {
        this.self = entry.key;
      }
    }
  }

  /** Each position whose user is known, in order of first position; one's own is included. */
  list() {
    return [...this.#positions]
      .filter(([key]) => this.#users.has(key))
      .map(([key, data]) => ({ key, user: this.#users.get(key), data }));
  }
}

/**
 * The keyed entries of a cursor event: many for `bulk` and `catalog`, and one for the others.
 * @param {string} event
 * @param {unknown} data
 * @returns {{key: string, user?: unknown, data?: unknown}[]}
 */
export function cursorEntries(event, data) {
  const entries = event === 'bulk' || event === 'catalog' ? data : [data];
  if (!Array.isArray(entries)) return [];
  return entries.filter((entry) => isObject(entry) && typeof entry.key === 'string');
}

/** It keeps a member until the server says otherwise: nothing expires by age. */
export class PresenceStore {
  /** @type {Map<string, unknown>} in order of arrival; replacing a value keeps its place */
  members = new Map();

  /**
   * @param {string} event
   * @param {unknown} data
   */
  apply(event, data) {
    if (!isObject(data)) return;
    if (event === 'state') this.members.clear();
    // A heartbeat removes nobody, but wipes the transient fields of all whom it lists.
    if (event === 'state' || event === 'heartbeat') this.#replace(data);
    if (event === 'diff') {
      for (const [key] of entriesOf(data.leaves)) this.members.delete(key);
      this.#replace(data.joins);
      this.#merge(data.updates);
    }
  }

  /** @param {unknown} roster */
  #replace(roster) {
    for (const [key, value] of entriesOf(roster)) this.members.set(key, value);
  }

  /** @param {unknown} updates */
  #merge(updates) {
    for (const [key, fields] of entriesOf(updates)) {
      const member = this.members.get(key);
      // Spreading defines members, so a field named `__proto__` is just a field.
      if (isObject(member) && isObject(fields)) this.members.set(key, { ...member, ...fields });
    }
  }
}

/** @param {unknown} roster */
function entriesOf(roster) {
  return isObject(roster) ? Object.entries(roster) : [];
}
