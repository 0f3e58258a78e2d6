// Payloads that no encoder writes: what a decoder must refuse, and what it must take all the same.
// Every byte is written out here.
import { at, binary64, bits, f32, f64, hex, str, times, varint } from './notation.js';
import { BIND_A, first, moved, next, POINT, removed, state, trial } from './trial.js';

/** @typedef {import('./notation.js').Case} Case */

export function rejectCases() {
  return [truncations, unknowns, references, texts, numbers, leniency, codes].flatMap((group) =>
    group(),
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
    trial(
      'cursor 2',
      'control cursor-codec#tag-bind',
      'the empty key can be bound',
      [bind(0, ''), '03 02'],
      removed(''),
    ),
    trial(
      'cursor 2',
      'control cursor-codec#tag-bind',
      'a binding replaces',
      [bind(0, 'a'), bind(0, 'b'), '03 02'],
      removed('b'),
    ),
    trial(
      'cursor 2',
      'control cursor-codec#several-ids',
      'two ids for a key',
      [bind(0, 'a'), bind(1, 'a'), '03 02'],
      removed('a'),
    ),
    ...[16382, 65535].map((id) =>
      trial(
        'cursor 2',
        'control cursor-codec#any-id limits#dictionary-ids',
        `id ${id} first`,
        [bind(id, 'a'), `03 ${varint(id + 2)}`],
        removed('a'),
      ),
    ),
    trial(
      'cursor 4',
      'control cursor-codec#bind-at-once',
      'a key is resolved before its id is rebound',
      [first(), `02 00 02 02 00 00 ${str('b')} ${bits(`00 00 ${binary64(3)} ${binary64(4)}`)}`],
      { event: 'bulk', data: [at('a', 1, 2), at('b', 3, 4)], t: 5 },
    ),
    ...[65536n, 2n ** 32n, 2n ** 53n].map((id) =>
      trial('cursor 2', 'id-range', `binding id ${id}`, bind(id, 'a')),
    ),
    trial(
      'cursor 2',
      'control limits#bound-key',
      'binding a key of 4096 bytes',
      bind(0, longest),
      removed(longest),
    ),
    trial(
      'cursor 2',
      'control limits#bound-key',
      'a longer key inline',
      `03 01 ${str(`${longest}k`)}`,
      removed(`${longest}k`),
    ),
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
    trial(
      'presence 1',
      'control limits#json',
      'a value with space in it',
      `01 01 ${str('a')} ${str('\t[ 1e0 ]\r')}`,
      state({ a: [1] }),
    ),
    trial('presence 1', 'json', 'a leave that is not JSON', `02 00 01 ${str('a')} ${str('')}`),
    trial(
      'cursor 1',
      'control limits#json',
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
    ...[
      ['[', ']'],
      ['{"a":', '}'],
    ].flatMap(([open, close]) => {
      // No line of a file can nest so deep, so the binding shows whether the join was taken.
      const join = (/** @type {number} */ levels) => [
        `04 ${BIND_A} ${str(`[0,${open.repeat(levels - 1)}null${close.repeat(levels - 1)}]`)}`,
        '03 02',
      ];
      return [
        trial(
          'cursor 2',
          'control limits#json-depth',
          `256 levels of ${open}`,
          join(256),
          removed('a'),
        ),
        trial('cursor 2', 'json limits#json-depth', `257 levels of ${open}`, join(257)),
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
    trial('cursor 4', 'nonfinite', 'a first y is infinite', first(1, Number.POSITIVE_INFINITY)),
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
  /** @type {(rules: string, name: string, payloads: string | string[], decoded?: object) => Case} */
  const stream = (rules, name, payloads, decoded) =>
    trial('cursor 4', `stream ${rules}`, name, payloads, decoded);
  const one32 = `${'0'.repeat(31)}1`;
  return [
    stream(
      'cursor-codec#any-code limits#odd-codes',
      'a small change in the longest code',
      [first(), next(`01111 ${one32} 00`)],
      moved(2, 2, 5),
    ),
    stream(
      'cursor-codec#any-code limits#odd-codes',
      'a whole number repeated by XOR',
      [first(), next('10 10')],
      moved(1, 2, 5),
    ),
    stream(
      'cursor-codec#additions limits#odd-codes',
      'a step from a fraction',
      [first(0.5), next('010 0000001 00')],
      moved(1.5, 2, 5),
    ),
    stream(
      'cursor-codec#code-111',
      'a window of all 64 bits',
      [first(), next(`111 000000 111111 1${'0'.repeat(63)} 00`)],
      moved(-1, 2, 5),
    ),
    stream('limits#bad-window', 'a window reused before any is set', [
      first(),
      next(`110 ${'0'.repeat(64)} 00`),
    ]),
    stream('limits#bad-window', 'a window past the last bit', [
      first(),
      next('111 111111 000001 00 00'),
    ]),
    stream('limits#not-binary32', 'a first value that is no binary32', first(0.1)),
    stream('limits#not-binary32', 'a first value past binary32', first(1e39)),
    stream('limits#not-binary32', 'a step to a value that is no binary32', [
      first(2 ** 24),
      next('010 0000001 00'),
    ]),
    stream('limits#not-binary32', 'XOR to a value that is no binary32', [
      first(),
      next('111 111111 000000 1 00'),
    ]),
  ];
}
