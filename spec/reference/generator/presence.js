// Presence payloads. Each is put together here from its rosters, with no encoder.
import { str, times, varint } from './notation.js';

/** @typedef {import('./notation.js').Case} Case */

/** @type {Record<string, string>} */
const OPS = { state: '01', diff: '02', heartbeat: '03' };

const ann = { id: 'ann', name: 'Ann' };
const bo = { id: 'bo', tags: ['é', '🧭'], note: 'say "hi"\n' };

/**
 * @param {string} name
 * @param {string} event
 * @param {any} data
 * @returns {Case}
 */
function binary(name, event, data) {
  const read = event === 'diff' ? { joins: data.joins ?? {}, leaves: data.leaves ?? {} } : data;
  const rosters = (event === 'diff' ? [read.joins, read.leaves] : [read]).map((roster) =>
    Object.entries(roster).map(([key, value]) => [key, JSON.stringify(value)]),
  );
  const body = rosters.map((roster) => varint(roster.length) + roster.flat().map(str).join(''));
  return {
    name,
    event,
    data,
    hex: OPS[event] + body.join(''),
    rosters,
    decoded: { event, data: read },
  };
}

/** @type {(name: string, event: string, data: unknown) => Case} */
const declined = (name, event, data) => ({
  name,
  event,
  data,
  hex: null,
  rosters: null,
  decoded: null,
});

export function presenceCases() {
  return [
    binary('state', 'state', { ann, bo }),
    binary('an empty state', 'state', {}),
    binary('heartbeat', 'heartbeat', { bo, ann }),
    binary('joins come before leaves', 'diff', { leaves: { bo }, joins: { ann } }),
    binary('an empty diff', 'diff', { joins: {}, leaves: {} }),
    binary('a missing or null roster is empty', 'diff', { leaves: null }),
    binary('empty updates count as none', 'diff', { joins: { ann }, leaves: {}, updates: {} }),
    binary('values of every kind', 'state', { a: null, b: false, c: -0.5, d: '', e: [] }),
    binary('keys of every kind', 'state', {
      '': 1,
      東: 2,
      'a"\0': 3,
      '\ufeffa': 4,
      ['__proto__']: { a: 5 },
    }),
    binary('integer keys', 'state', { 2: 0, 10: 1, 4294967294: 2, b: 3, '01': 4, 4294967295: 5 }),
    binary('a length of two bytes', 'state', { a: 'v'.repeat(126) }),
    binary(
      'a count of two bytes',
      'heartbeat',
      Object.fromEntries(times(128, (n) => [`u${n}`, 0])),
    ),
    declined('updates go as JSON', 'diff', {
      joins: { ann },
      leaves: {},
      updates: { bo: { typing: true } },
    }),
    declined('a heartbeat of keys goes as JSON', 'heartbeat', ['ann']),
    declined('a state that is no object', 'state', null),
    declined('joins that are no object', 'diff', { joins: ['ann'], leaves: {} }),
    declined('another event', 'leave', { ann }),
  ];
}
