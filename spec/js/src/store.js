// Values that can be watched, in the shape that Svelte's `$store` and React's
// `useSyncExternalStore` take. No function here needs `this`.

/**
 * @template T
 * @typedef {object} Store
 * @property {() => T} get The same value until something changes. Do not modify it.
 * @property {(listener: (value: T) => void) => () => void} subscribe Calls `listener` at once and
 *   at each change, until the function that it returns is called.
 */

/** @template T */
export class Listeners {
  /** @type {Set<{listener: (value: T) => void}>} boxed, so that one function can be added twice */
  #all = new Set();

  get size() {
    return this.#all.size;
  }

  /**
   * @param {(value: T) => void} listener
   * @returns {() => void} removes it
   */
  add = (listener) => {
    const box = { listener };
    this.#all.add(box);
    return () => void this.#all.delete(box);
  };

  /**
   * One that throws is reported as uncaught, and the rest still hear.
   * @param {() => T} value asked for each, since a listener may change it
   */
  tell(value) {
    for (const box of [...this.#all]) {
      try {
        if (this.#all.has(box)) box.listener(value());
      } catch (error) {
        (globalThis.reportError ?? console.error)(error);
      }
    }
  }
}

/**
 * The writing end of a store.
 * @template T
 */
export class Source {
  #value;
  /** @type {Listeners<T>} */
  #listeners = new Listeners();

  /** @param {T} value */
  constructor(value) {
    this.#value = value;
  }

  /** @type {Store<T>} */
  store = {
    get: () => this.#value,
    subscribe: (listener) => {
      const stop = this.#listeners.add(listener);
      listener(this.#value);
      return stop;
    },
  };

  get isWatched() {
    return this.#listeners.size > 0;
  }

  /** @param {T} value ignored if it is the same JSON as the present one */
  set(value) {
    if (isSame(value, this.#value)) return;
    this.#value = value;
    this.#listeners.tell(this.store.get);
  }
}

/**
 * Whether two values from JSON are equal.
 * @param {any} a
 * @param {any} b
 * @returns {boolean}
 */
export function isSame(a, b) {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
  if (Array.isArray(a) !== Array.isArray(b)) return false;
  if (Array.isArray(a)) return a.length === b.length && a.every((each, i) => isSame(each, b[i]));
  const names = Object.keys(a);
  for (const name of names) if (!isSame(a[name], b[name]) || !Object.hasOwn(b, name)) return false;
  return names.length === Object.keys(b).length;
}
