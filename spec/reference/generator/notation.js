// Shorthand for writing cases out.
import { toBits32, toBits64, toHex } from '../port/hex.js';

/**
 * `rules` are those of spec/wire/ that the case checks, with spaces between them.
 * @typedef {{name: string, rules: string} & Record<string, unknown>} Case
 */

export { toBits32 as f32, toBits64 as f64 };

/** @param {string} spaced hex with spaces between its fields */
export const hex = (spaced) => spaced.replaceAll(' ', '');

/** @param {string} text */
export const utf8 = (text) => toHex(new TextEncoder().encode(text));

/**
 * LEB128 by way of binary digits, so that it owes nothing to either implementation.
 * @param {number | bigint} value
 */
export function varint(value) {
  const digits = value.toString(2);
  const groups = digits.padStart(7 * Math.ceil(digits.length / 7), '0').match(/.{7}/g) ?? [];
  return groups
    .map((group, index) => bits(`${index === 0 ? 0 : 1}${group}`))
    .reverse()
    .join('');
}

/** @param {string} text */
export const str = (text) => varint(utf8(text).length / 2) + utf8(text);

/** @param {string} spaced binary digits, which are padded with zeros to whole bytes */
export function bits(spaced) {
  const bytes = spaced.replaceAll(' ', '').match(/.{1,8}/g) ?? [];
  return toHex(Uint8Array.from(bytes, (byte) => Number.parseInt(byte.padEnd(8, '0'), 2)));
}

/** @param {number} value its 64 bits, as binary digits */
export const binary64 = (value) =>
  BigInt(`0x${toBits64(value)}`)
    .toString(2)
    .padStart(64, '0');

/**
 * @param {string} key
 * @param {number} x
 * @param {number} y
 */
export const at = (key, x, y) => ({ key, data: { x, y } });

/**
 * @template T
 * @param {number} length
 * @param {(index: number) => T} make
 */
export const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/**
 * Whole numbers below a bound, from the Park-Miller generator: the same on every run.
 * @param {number} seed
 * @returns {(bound: number) => number}
 */
export function dice(seed) {
  let state = seed;
  return (bound) => {
    state = (state * 48271) % 0x7fffffff;
    return state % bound;
  };
}
