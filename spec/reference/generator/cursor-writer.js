// Writes cursor payloads as spec/wire/cursor-codec.md words it, in hex and in strings of bits. It
// shares nothing with the browser package, so that the vectors can find a mistake there.
import { binary64, bits, f32, str, utf8, varint } from './notation.js';

const OPS = ['update', 'bulk', 'remove', 'join', 'catalog'];
/** @type {[string, number][]} the prefix and the width of each code for a change of step */
const STEP_CODES = [
  ['010', 7],
  ['0110', 9],
  ['01110', 12],
  ['01111', 32],
];

/** @typedef {{last: number, step: number, skip?: number, width?: number}} Track */

/** @type {(value: number | bigint, width: number) => string} */
const digits = (value, width) =>
  BigInt.asUintN(width, BigInt(value)).toString(2).padStart(width, '0');

/** One connection's state. */
export class CursorWriter {
  #schema;
  #maxEntries;
  #clock = 0;
  #payloads = 0;
  /** @type {Map<string, {id: number, usedIn: number}>} in the order of their binding */
  #bound = new Map();
  /** @type {Map<string, Track[]>} */
  #tracks = new Map();

  /** @param {number} schema */
  constructor(schema, maxEntries = 65536) {
    this.#schema = schema;
    this.#maxEntries = maxEntries;
  }

  /**
   * @param {string} event
   * @param {any} data
   * @returns {string | null} null if the event has no binary form
   */
  write(event, data, nowMs = 0) {
    const isList = event === 'bulk' || event === 'catalog';
    const isMove = event === 'bulk' || event === 'update';
    const entries = isList ? data : [data];
    if (!OPS.includes(event) || !Array.isArray(entries)) return null;
    if (!entries.every((entry) => hasKey(entry) && (!isMove || isPosition(entry.data))))
      return null;

    this.#payloads++;
    let hex = varint(OPS.indexOf(event) + 1);
    if (isMove && this.#schema >= 3) {
      const stamp = Math.max(Math.floor(nowMs) - this.#clock, 0);
      this.#clock += stamp;
      hex += varint(stamp);
    }
    if (isList) hex += varint(entries.length);
    let block = '';
    for (const { key, user, data: position } of entries) {
      hex += this.#key(key);
      if (event === 'remove') this.#tracks.delete(key);
      else if (!isMove) hex += str(JSON.stringify(user ?? null));
      else if (this.#schema < 4) hex += f32(position.x) + f32(position.y);
      else block += this.#codes(key, [Math.fround(position.x), Math.fround(position.y)]);
    }
    return hex + bits(block);
  }

  /** @param {string} key */
  #key(key) {
    if (this.#schema === 1) return str(key);
    const known = this.#bound.get(key);
    if (known) {
      known.usedIn = this.#payloads;
      return varint(known.id + 2);
    }
    const id = utf8(key).length / 2 > 4096 ? undefined : this.#freeId();
    if (id === undefined) return varint(1) + str(key);
    this.#bound.set(key, { id, usedIn: this.#payloads });
    return varint(0) + varint(id) + str(key);
  }

  #freeId() {
    if (this.#bound.size < this.#maxEntries) return this.#bound.size;
    const [oldest] = [...this.#bound].sort(([, a], [, b]) => a.usedIn - b.usedIn);
    if (!oldest || oldest[1].usedIn === this.#payloads) return undefined;
    this.#bound.delete(oldest[0]);
    return oldest[1].id;
  }

  /**
   * @param {string} key
   * @param {number[]} values
   */
  #codes(key, values) {
    const tracks = this.#tracks.get(key);
    if (tracks) return values.map((value, axis) => code(tracks[axis], value)).join('');
    this.#tracks.set(
      key,
      values.map((last) => ({ last, step: 0 })),
    );
    return values.map(binary64).join('');
  }
}

/**
 * The four rules of "Encoding", in their order. It moves the track on.
 * @param {Track} track
 * @param {number} value
 */
function code(track, value) {
  const { last, step, skip = 64, width = 0 } = track;
  const e = value - last - step;
  const fitting = STEP_CODES.find(([, size]) => e >= -(2 ** (size - 1)) && e < 2 ** (size - 1));
  if (Number.isSafeInteger(value) && Number.isSafeInteger(last) && fitting) {
    Object.assign(track, { last: value + 0, step: value - last });
    return e === 0 ? '00' : fitting[0] + digits(e, fitting[1]);
  }
  Object.assign(track, { last: value, step: 0 });
  const m = digits(BigInt(`0b${binary64(value)}`) ^ BigInt(`0b${binary64(last)}`), 64);
  const [first, end] = [m.indexOf('1'), m.lastIndexOf('1') + 1];
  if (first < 0) return '10';
  if (first >= skip && end <= skip + width) return `110${m.slice(skip, skip + width)}`;
  Object.assign(track, { skip: first, width: end - first });
  return `111${digits(first, 6)}${digits(end - first - 1, 6)}${m.slice(first, end)}`;
}

/** @param {any} entry */
function hasKey(entry) {
  return typeof entry?.key === 'string' && !/\p{Surrogate}/u.test(entry.key);
}

/** @param {any} data */
function isPosition(data) {
  const fits = (/** @type {unknown} */ n) =>
    typeof n === 'number' && Math.abs(Math.fround(n)) < 1e39;
  return fits(data?.x) && fits(data.y) && Object.keys(data).length === 2;
}
