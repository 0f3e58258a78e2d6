// What a server answers to each message of a client. Every answer is written out here.
import { times } from './notation.js';

/** @type {(frame: object | string, ...replies: object[]) => object} */
const answered = (frame, ...replies) => ({
  text: typeof frame === 'string' ? frame : JSON.stringify(frame),
  replies,
});
/** @type {(frame: object | string) => object} */
const passedOn = (frame) => ({ ...answered(frame), passedOn: true });

/** @type {(topic: unknown, ref?: unknown) => object} */
const subscribe = (topic, ref) => ({ type: 'subscribe', topic, ref });
/** @type {(topics: unknown, ref?: unknown) => object} */
const batch = (topics, ref) => ({ type: 'subscribe-batch', topics, ref });
/** @type {(topic: string, ref?: unknown) => object} */
const ack = (topic, ref = 1) => ({ type: 'subscribed', topic, ref });
/** @type {(topic: string, reason: string) => object} */
const denial = (topic, reason) => ({ type: 'subscribe-denied', topic, ref: 1, reason });

/**
 * A subscribe of exactly `size` bytes, most of them in two-byte characters.
 * @param {number} size
 */
function subscribeOfSize(size) {
  const room = size - JSON.stringify({ ...subscribe('a', 1), pad: '' }).length;
  return { ...subscribe('a', 1), pad: 'é'.repeat(room >> 1) + 'e'.repeat(room & 1) };
}

export function serverCases() {
  const fullBatch = times(256, (n) => `${n}`);
  const invalid = ['', 't'.repeat(257), 'a"b', 'a\\b', 'a\nb', 'a\x7f', 'é', '__cursor:a', '__'];
  return [
    { name: 'a subscribe is acknowledged', steps: [answered(subscribe('room', 1), ack('room'))] },
    {
      name: 'a ref comes back as it was',
      steps: [0, -1.5, '1', '', 'r"é'].map((ref) => answered(subscribe('a', ref), ack('a', ref))),
    },
    {
      name: 'without a number or string ref nothing is answered',
      deny: ['secret'],
      steps: [
        ...[undefined, null, true, {}].map((ref) => answered(subscribe('a', ref))),
        answered(subscribe('secret')),
        answered(batch(['a', '__b'])),
      ],
    },
    {
      name: 'the application denies',
      deny: ['secret'],
      steps: [answered(subscribe('secret', 1), denial('secret', 'FORBIDDEN'))],
    },
    {
      name: 'names at the edge of valid',
      steps: ['t'.repeat(256), ' ~', '_a', 'a__b:c/d'].map((topic) =>
        answered(subscribe(topic, 1), ack(topic)),
      ),
    },
    {
      name: 'invalid names',
      deny: ['__'],
      steps: invalid.map((topic) => answered(subscribe(topic, 1), denial(topic, 'INVALID_TOPIC'))),
    },
    {
      name: 'a batch has an answer for each entry',
      deny: ['secret'],
      steps: [
        answered(
          batch(['a', 'secret', '__x', 'a'], 1),
          ack('a'),
          denial('secret', 'FORBIDDEN'),
          denial('__x', 'INVALID_TOPIC'),
          ack('a'),
        ),
        answered(batch([], 1)),
      ],
    },
    {
      name: 'a batch entry that is no string is denied under its JSON text',
      steps: [
        answered(
          batch([7, null], 1),
          denial('7', 'INVALID_TOPIC'),
          denial('null', 'INVALID_TOPIC'),
        ),
      ],
    },
    {
      name: 'a batch overflows after 256 entries',
      steps: [
        answered(
          batch([...fullBatch, 'late', 7], 1),
          ...fullBatch.map((topic) => ack(topic)),
          denial('late', 'BATCH_OVERFLOW'),
        ),
      ],
    },
    {
      name: 'hello and unsubscribe have no answer',
      steps: [
        answered({ type: 'hello', caps: ['batch', 'cursor.protocol:2', 'unheard.of:1', 7] }),
        answered({ type: 'unsubscribe', topic: 'never joined', ref: 1 }),
        answered({ type: 'unsubscribe', topic: '__cursor:a' }),
      ],
    },
    {
      name: 'unknown members are ignored, and of duplicates the last counts',
      steps: [
        answered(
          '{"type":"subscribe", "more":[1],"topic":"a","ref":1,"topic":"\\u0062"}',
          ack('b'),
        ),
      ],
    },
    {
      name: 'only a y in the fourth byte marks a control frame',
      steps: [
        passedOn(' {"type":"subscribe","topic":"a","ref":1}'),
        passedOn('{"ref":1,"type":"subscribe","topic":"a"}'),
        passedOn('{"éy":1,"type":"subscribe","topic":"a","ref":1}'),
        answered('{"xyz":1,"type":"subscribe","topic":"a","ref":1}', ack('a')),
      ],
    },
    {
      name: 'all else is for the application',
      steps: [
        ...['', '{"type":"subscribe","topic":"a"', '["type"]'].map(passedOn),
        passedOn({ type: 'chat', topic: 'a', ref: 1 }),
        passedOn({ topic: 'a', event: 'ping', data: null }),
        passedOn(subscribe(7, 1)),
        passedOn(batch('a', 1)),
        passedOn({ type: 'unsubscribe' }),
        passedOn({ type: 'hello', caps: 'batch' }),
        { hex: '030101000200', replies: [], passedOn: true },
      ],
    },
    {
      name: 'a control frame must be under 8192 bytes',
      steps: [
        answered(subscribeOfSize(8191), ack('a')),
        answered(subscribeOfSize(8192), {
          type: 'error',
          code: 'CONTROL_FRAME_TOO_LARGE',
          limit: 8192,
          size: 8192,
        }),
        answered(subscribe('b', 1), ack('b')),
      ],
    },
  ];
}
