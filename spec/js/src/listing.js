// The list that a room shows of its cursors or its members.
import { isSame } from './store.js';

/**
 * It is rebuilt only after a change, however many events made that.
 * @template T
 */
export class Listing {
  #isChanged = false;
  #isEmpty = false;
  /** @type {Map<string, T>} */
  #byKey = new Map();

  /** Whether it shows nobody, whatever the store holds. */
  get isEmpty() {
    return this.#isEmpty;
  }

  set isEmpty(isEmpty) {
    this.#isChanged ||= isEmpty !== this.#isEmpty;
    this.#isEmpty = isEmpty;
  }

  markChanged() {
    this.#isChanged = true;
  }

  /**
   * An entry that has not changed stays the same object, so that a view can skip it by identity.
   * @param {() => Iterable<[string, T]>} entries
   * @returns {T[] | null} null if nothing has been marked since the last call
   */
  rebuild(entries) {
    if (!this.#isChanged) return null;
    this.#isChanged = false;
    const earlier = this.#byKey;
    this.#byKey = new Map();
    for (const [key, value] of this.#isEmpty ? [] : entries()) {
      const kept = /** @type {T} */ (earlier.get(key));
      this.#byKey.set(key, isSame(kept, value) ? kept : value);
    }
    return [...this.#byKey.values()];
  }
}
