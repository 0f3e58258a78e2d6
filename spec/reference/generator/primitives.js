// Varints, frame headers, JSON numbers and envelopes.
import { f64, hex, times, varint } from './notation.js';

/** @typedef {import('./notation.js').Case} Case */

const LARGEST = Number.MAX_SAFE_INTEGER;

export function varintCases() {
  const edges = times(7, (index) => 2 ** (7 * (index + 1))).flatMap((edge) => [edge - 1, edge]);
  const values = [0, 1, 300, ...edges, 2 ** 31, 2 ** 32 - 1, 2 ** 32, 2 ** 32 + 1, LARGEST];
  /** @type {(name: string, bytes: string, value: number, length: number) => Case} */
  const accept = (name, bytes, value, length) => ({
    name,
    kind: 'accept',
    hex: hex(bytes),
    value: `${value}`,
    length,
  });
  /** @type {(name: string, bytes: string) => Case} */
  const reject = (name, bytes) => ({ name, kind: 'reject', hex: hex(bytes), value: null });
  return [
    ...values.map((value) => ({
      name: `value ${value}`,
      kind: 'canonical',
      hex: varint(value),
      value: `${value}`,
      length: varint(value).length / 2,
    })),
    accept('what follows is not read', 'ac02 ff', 300, 2),
    accept('zero padded to two bytes', '8000', 0, 2),
    accept('300 padded to five bytes', 'ac82808000', 300, 5),
    accept('one padded to ten bytes', '81 8080808080808080 00', 1, 10),
    accept('the largest value padded to ten bytes', 'ffffffffffffff 8f 80 00', LARGEST, 10),
    reject('no bytes', ''),
    reject('ends after one continuation byte', '80'),
    reject('ends after seven continuation bytes', 'ffffffffffffff'),
    reject('one padded to eleven bytes', '81 808080808080808080 00'),
    ...[53n, 56n, 63n, 64n, 69n].map((power) => reject(`2^${power}`, varint(2n ** power))),
    reject('2^64 - 1', varint(2n ** 64n - 1n)),
    reject('2^64 + 5, which wraps to 5', varint(2n ** 64n + 5n)),
  ];
}

export function frameCases() {
  /** @type {[string, number, number, number, string][]} */
  const canonical = [
    ['the smallest header', 1, 1, 0, '0200'],
    ['an empty payload', 2, 1, 1, ''],
    ['topic id 0', 1, 0, 0, '03'],
    ['two-byte id and seq', 4, 128, 16383, '0302'],
    ['an id past 32 bits', 2, 2 ** 32 + 7, 129, 'c0ffee'],
    ['the largest id and seq', 3, LARGEST, LARGEST, '00'],
    ['the schema is a byte, not a varint', 200, 5, 6, '07'],
    ['schema 0 is for the codec to refuse', 0, 1, 2, '03'],
  ];
  const rejected = [
    ...times(6, (size) => [`header cut to ${size} of 6 bytes`, '03018101ac02'.slice(0, 2 * size)]),
    ...['00', '01', '02', '04', '7b'].map((tag) => [`first byte ${tag}`, `${tag} 01 01 00 0200`]),
    ['topic id 2^53', `03 01 ${varint(2n ** 53n)} 00 0200`],
    ['seq 2^64 - 1', `03 01 01 ${varint(2n ** 64n - 1n)} 0200`],
  ];
  return [
    ...canonical.map(([name, schema, topicId, seq, payload]) => ({
      name,
      kind: 'canonical',
      hex: `03${schema.toString(16).padStart(2, '0')}${varint(topicId)}${varint(seq)}${payload}`,
      schema,
      topicId: `${topicId}`,
      seq: `${seq}`,
      payload,
    })),
    {
      name: 'padded id and seq',
      kind: 'accept',
      hex: hex('03 01 8500 868000 aa'),
      schema: 1,
      topicId: '5',
      seq: '6',
      payload: 'aa',
    },
    ...rejected.map(([name, bytes]) => ({ name, kind: 'reject', hex: hex(bytes) })),
  ];
}

export function numberCases() {
  const finite = [
    ...['0', '1', '-1', '100', '0.5', '-2.75', '0.1', '0.30000000000000004', '1234567.125'],
    ...['0.10000000149011612', '9007199254740991', '9007199254740992', '100000000000000000000'],
    ...['123456789012345680000', '1e+21', '-1.5e+21', '0.000001', '0.0000015', '1e-7', '1.5e-7'],
    ...['5e-324', '2.2250738585072014e-308', '3.4028234663852886e+38', '1.7976931348623157e+308'],
  ];
  return [
    ...finite.map((text) => ({ name: text, bits: f64(Number(text)), text })),
    { name: 'negative zero', bits: '8000000000000000', text: '0' },
    { name: 'infinity', bits: '7ff0000000000000', text: 'null' },
    { name: 'negative infinity', bits: 'fff0000000000000', text: 'null' },
    { name: 'NaN', bits: '7ff8000000000000', text: 'null' },
  ];
}

export function envelopeCases() {
  /** @type {Case[]} */
  const written = [
    { name: 'null data is still written' },
    { name: 'a seq', data: '{"n":1}', seq: 7 },
    { name: 'the largest seq', seq: LARGEST },
    { name: 'a seq and a spread', data: '[]', seq: 2, j: 250 },
    { name: 'a fractional spread and no seq', data: 'true', j: 0.5 },
    { name: 'a cursor channel', topic: '__cursor:board', event: 'time', data: '{"t":5000}' },
    { name: 'names are not escaped', topic: 'zürich/東京 🧭', event: '<ré>' },
    { name: 'escapes in data', data: '"\\"\\\\\\n\\u0001/é\u2028"' },
    { name: 'data that looks like an envelope', data: '{"topic":"x","seq":9,"type":"y"}', seq: 1 },
  ];
  const forbidden = { quote: '"', backslash: '\\', newline: '\n', NUL: '\0', 'U+001F': '\x1f' };
  return [
    ...written.map(({ name, topic = 'room', event = 'ping', data = 'null', seq, j }) => {
      const tail = (seq ? `,"seq":${seq}` : '') + (j ? `,"j":${j}` : '');
      const text = `{"topic":"${topic}","event":"${event}","data":${data}${tail}}`;
      return { name, topic, event, data, canonical: data, seq, j, text };
    }),
    ...Object.entries(forbidden).flatMap(([what, character]) =>
      ['topic', 'event'].map((part) => ({
        name: `${what} in the ${part}`,
        topic: 'room',
        event: 'ping',
        [part]: `a${character}b`,
        data: '1',
        canonical: '1',
        text: null,
      })),
    ),
  ];
}
