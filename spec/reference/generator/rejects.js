// Payloads that no encoder writes: what a decoder must refuse, what it must take all the same, and
// what it holds afterwards. Every byte is written out here.
import { at, bits, f32, f64, hex, str, times, varint } from './notation.js';

/** @typedef {import('./notation.js').Case} Case */

/**
 * @param {string} form "cursor 2" or "presence 1"
 * @param {string} reason
 * @param {string} name
 * @param {string | string[]} payloads the last is on trial, and any before it are the setup
 * @param {object | null} [decoded]
 * @returns {Case}
 */
function trial(form, reason, name, payloads, decoded = null) {
  const [codec, schema] = form.split(' ');
  const all = [payloads].flat().map(hex);
  return {
    name: `${form}: ${name}`,
    kind: decoded ? 'accept' : 'reject',
    reason,
    codec,
    schema: Number(schema),
    setup: all.length > 1 ? all.slice(0, -1) : undefined,
    hex: all.at(-1),
    decoded,
  };
}

/** @type {(key: string) => object} */
const removed = (key) => ({ event: 'remove', data: { key } });
/** @type {(x: number, y: number, t?: number) => object} */
const moved = (x, y, t) => ({ event: 'update', data: at('a', x, y), t });
/** @type {(data: object) => object} */
const state = (data) => ({ event: 'state', data });

const POINT = f32(1) + f32(2);
const BIND_A = `00 00 ${str('a')}`;
/** Schema 4: key "a" gets id 0 and its first position, at time 5. */
const first = (x = 1, y = 2) => `01 05 ${BIND_A} ${f64(x)} ${f64(y)}`;
/** @param {string} digits */
const next = (digits) => `01 00 02 ${bits(digits)}`;

export function rejectCases() {
  return [truncations, unknowns, references, texts, numbers, leniency, codes, aftermath].flatMap(
    (group) => group(),
  );
}

function truncations() {
  const whole = [
    ['cursor 1', 'update', `01 ${str('ab')} ${POINT}`],
    ['cursor 1', 'catalog', `05 02 ${str('a')} ${str('12')} ${str('b')} ${str('34')}`],
    ['cursor 2', 'bulk', `02 02 ${BIND_A} ${POINT} 02 ${POINT}`],
    ['cursor 2', 'remove', `03 00 8001 ${str('ab')}`],
    ['cursor 3', 'update', `01 8827 01 ${str('a')} ${POINT}`],
    [
      'cursor 4',
      'bulk',
      `02 05 02 ${BIND_A} 02 ${f64(1)} ${f64(2)} ${bits('010 0000001 010 0000001')}`,
    ],
    ['presence 1', 'diff', `02 01 ${str('a')} ${str('12')} 01 ${str('b')} ${str('34')}`],
  ];
  return [
    ...whole.flatMap(([form, event, spaced]) => {
      const bytes = hex(spaced);
      const size = bytes.length / 2;
      return times(size, (kept) =>
        trial(
          form,
          'truncated',
          `${event} cut to ${kept} of ${size} bytes`,
          bytes.slice(0, 2 * kept),
        ),
      );
    }),
    ...[32n, 52n].flatMap((power) => [
      trial('cursor 1', 'truncated', `a count of 2^${power}`, `02 ${varint(2n ** power)}`),
      trial(
        'cursor 1',
        'truncated',
        `a length of 2^${power} + 1`,
        `03 ${varint(2n ** power + 1n)} 61`,
      ),
      trial('presence 1', 'truncated', `a count of 2^${power}`, `01 ${varint(2n ** power)}`),
    ]),
  ];
}

function unknowns() {
  return [
    ...['00', '06', '07', '83'].map((op) =>
      trial('cursor 1', 'op', `op ${op}`, `${op} 00 ${POINT}`),
    ),
    ...['00', '04', '81'].map((op) => trial('presence 1', 'op', `op ${op}`, `${op} 00 00`)),
    ...['cursor 0', 'cursor 5', 'presence 0', 'presence 2'].map((form) =>
      trial(form, 'schema', 'no such schema', '02 00 00'),
    ),
  ];
}

function references() {
  const longest = 'k'.repeat(4096);
  /** @type {(id: number | bigint, key: string) => string} */
  const bind = (id, key) => `03 00 ${varint(id)} ${str(key)}`;
  return [
    trial('cursor 2', 'ref', 'nothing is bound at first', '03 02'),
    trial('cursor 2', 'ref', 'a gap below a bound id', [bind(5, 'a'), '03 06']),
    trial('cursor 2', 'ref', 'an inline key binds nothing', [`03 01 ${str('a')}`, '03 02']),
    trial('cursor 2', 'ref', 'a tag that wraps at 32 bits', [
      bind(0, 'a'),
      `03 ${varint(2 ** 32 + 2)}`,
    ]),
    trial('cursor 2', 'control', 'the empty key can be bound', [bind(0, ''), '03 02'], removed('')),
    trial(
      'cursor 2',
      'control',
      'a binding replaces',
      [bind(0, 'a'), bind(0, 'b'), '03 02'],
      removed('b'),
    ),
    trial(
      'cursor 2',
      'control',
      'two ids for a key',
      [bind(0, 'a'), bind(1, 'a'), '03 02'],
      removed('a'),
    ),
    ...[16382, 65535].map((id) =>
      trial(
        'cursor 2',
        'control',
        `id ${id} first`,
        [bind(id, 'a'), `03 ${varint(id + 2)}`],
        removed('a'),
      ),
    ),
    trial(
      'cursor 4',
      'control',
      'a key is resolved before its id is rebound',
      [first(), `02 00 02 02 00 00 ${str('b')} ${bits(`00 00 ${binary64(3)} ${binary64(4)}`)}`],
      { event: 'bulk', data: [at('a', 1, 2), at('b', 3, 4)], t: 5 },
    ),
    ...[65536n, 2n ** 32n, 2n ** 53n].map((id) =>
      trial('cursor 2', 'id-range', `binding id ${id}`, bind(id, 'a')),
    ),
    trial('cursor 2', 'control', 'binding a key of 4096 bytes', bind(0, longest), removed(longest)),
    trial('cursor 2', 'key-size', 'binding a key of 4097 bytes', bind(0, `é${longest.slice(1)}`)),
  ];
}

function texts() {
  const notJson = [
    '',
    ' ',
    '{',
    "'a'",
    '01',
    '1.',
    '1 2',
    'NaN',
    '[1,]',
    '"\n"',
    '"\\x"',
    '\ufeff1',
  ];
  const notUtf8 = {
    'a stray continuation byte': '80',
    'a cut character': 'e69d',
    'an overlong form': 'c080',
    'a surrogate': 'eda080',
    'a code point past U+10FFFF': 'f4908080',
  };
  const joined = { event: 'join', data: { key: 'a', user: { n: 1 } } };
  return [
    ...notJson.map((text) =>
      trial('cursor 1', 'json', `the user ${JSON.stringify(text)}`, `04 ${str('a')} ${str(text)}`),
    ),
    trial('presence 1', 'json', 'a value that is not JSON', `01 01 ${str('a')} ${str('{a:1}')}`),
    trial('presence 1', 'json', 'a leave that is not JSON', `02 00 01 ${str('a')} ${str('')}`),
    trial(
      'cursor 1',
      'control',
      'a user with space in it',
      `04 ${str('a')} ${str(' { "n" : 1.0 }\n')}`,
      joined,
    ),
    ...Object.entries(notUtf8).flatMap(([what, bytes]) => {
      const size = bytes.length / 2;
      return [
        trial('cursor 2', 'utf8', `${what} in a key`, `03 01 ${varint(size)} ${bytes}`),
        trial(
          'presence 1',
          'utf8',
          `${what} in a value`,
          `01 01 00 ${varint(size + 2)} 22 ${bytes} 22`,
        ),
      ];
    }),
    trial('cursor 1', 'bom', 'U+FEFF stays in a key', '03 04 efbbbf 61', removed('\ufeffa')),
    trial(
      'presence 1',
      'bom',
      'U+FEFF stays in a key',
      '01 01 04 efbbbf 61 01 31',
      state({ '\ufeffa': 1 }),
    ),
  ];
}

function numbers() {
  const latest = `02 ${varint(Number.MAX_SAFE_INTEGER)} 00`;
  return [
    ...Object.entries({ NaN: '7fc00000', infinity: '7f800000', '-infinity': 'ff800000' }).flatMap(
      ([what, value]) => [
        trial('cursor 1', 'nonfinite', `x is ${what}`, `01 ${str('a')} ${value} ${f32(1)}`),
        trial(
          'cursor 2',
          'nonfinite',
          `a later y is ${what}`,
          `02 02 ${BIND_A} ${POINT} 02 ${f32(1)} ${value}`,
        ),
      ],
    ),
    trial(
      'cursor 4',
      'nonfinite',
      'a first value is NaN',
      `01 05 ${BIND_A} 7ff8000000000000 ${f64(2)}`,
    ),
    trial('cursor 4', 'nonfinite', 'XOR gives infinity', [first(), next('111 000001 000000 1 00')]),
    trial('cursor 3', 'stamp-range', 'a stamp of 2^53', `02 ${varint(2n ** 53n)} 00`),
    trial('cursor 3', 'stamp-range', 'stamps add up to 2^53', [latest, '02 01 00']),
  ];
}

function leniency() {
  return [
    trial(
      'cursor 1',
      'trailing',
      'bytes after an update',
      `01 ${str('a')} ${POINT} ff00`,
      moved(1, 2),
    ),
    trial('cursor 4', 'trailing', 'bytes after the bit block', `${first()} ff`, moved(1, 2, 5)),
    trial('cursor 4', 'trailing', 'padding of ones', [first(), next('00 00 1111')], moved(1, 2, 5)),
    trial('presence 1', 'trailing', 'bytes after a roster', '01 00 0161', state({})),
    trial(
      'cursor 3',
      'nonminimal',
      'every varint padded',
      `01 8500 8000 808000 8100 61 ${POINT}`,
      moved(1, 2, 5),
    ),
    trial(
      'cursor 2',
      'nonminimal',
      'a padded id',
      [`03 ${BIND_A}`, `01 8200 ${POINT}`],
      moved(1, 2),
    ),
    trial('cursor 1', 'nonminimal', 'a length of eleven bytes', '03 81808080808080808080 00 61'),
    trial(
      'presence 1',
      'nonminimal',
      'padded count and lengths',
      '01 8100 8100 61 8100 31',
      state({ a: 1 }),
    ),
    trial(
      'presence 1',
      'duplicate',
      'the last of a key counts',
      '01 02 0161 0131 0161 0132',
      state({ a: 2 }),
    ),
  ];
}

function codes() {
  /** @type {(name: string, payloads: string | string[], decoded?: object) => Case} */
  const stream = (name, payloads, decoded) => trial('cursor 4', 'stream', name, payloads, decoded);
  const one32 = `${'0'.repeat(31)}1`;
  return [
    stream(
      'a small change in the longest code',
      [first(), next(`01111 ${one32} 00`)],
      moved(2, 2, 5),
    ),
    stream('a whole number repeated by XOR', [first(), next('10 10')], moved(1, 2, 5)),
    stream('a step from a fraction', [first(0.5), next('010 0000001 00')], moved(1.5, 2, 5)),
    stream(
      'a window of all 64 bits',
      [first(), next(`111 000000 111111 1${'0'.repeat(63)} 00`)],
      moved(-1, 2, 5),
    ),
    stream('a window reused before any is set', [first(), next(`110 ${'0'.repeat(64)} 00`)]),
    stream('a window past the last bit', [first(), next('111 111111 000001 00 00')]),
    stream('a first value that is no binary32', first(0.1)),
    stream('a first value past binary32', first(1e39)),
    stream('a step to a value that is no binary32', [first(2 ** 24), next('010 0000001 00')]),
    stream('XOR to a value that is no binary32', [first(), next('111 111111 000000 1 00')]),
  ];
}

function aftermath() {
  const cut = `02 02 00 00 ${str('b')} ${POINT} 09 ${POINT}`;
  const still = next('00 00');
  /** @type {(schema: number, name: string, payloads: string[], decoded?: object) => Case} */
  const after = (schema, name, payloads, decoded) =>
    trial(`cursor ${schema}`, 'state', `a refused payload ${name}`, payloads, decoded);
  return [
    after(2, 'binds nothing', [cut, '03 02']),
    after(2, 'rebinds nothing', [`03 ${BIND_A}`, cut, '03 02'], removed('a')),
    after(2, 'binds nothing before a bad user', [`04 ${BIND_A} ${str('{')}`, '03 02']),
    after(
      3,
      'leaves the clock',
      [`01 05 ${BIND_A} ${POINT}`, '02 40 01', `01 01 02 ${POINT}`],
      moved(1, 2, 6),
    ),
    after(4, 'leaves value and step', [first(), next('010 0000101 01111'), still], moved(1, 2, 5)),
    after(4, 'sets no window', [first(), next('111 001100 000000 1 01111'), next('110 1 00')]),
    after(
      4,
      'starts no tracks',
      [`02 05 02 ${BIND_A} 01 ${str('b')} ${f64(8)} ${f64(9)}`, first()],
      moved(1, 2, 5),
    ),
  ];
}

/** @param {number} value */
function binary64(value) {
  return BigInt(`0x${f64(value)}`)
    .toString(2)
    .padStart(64, '0');
}
