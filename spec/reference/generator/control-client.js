// The events that a client delivers for each message of a server. Every event is written out here.
import { at, f32, hex, str, varint } from './notation.js';

/** @type {(message: object | string, ...events: object[]) => object} */
const text = (message, ...events) => ({
  text: typeof message === 'string' ? message : JSON.stringify(message),
  events,
});
/** @type {(bytes: string, ...events: object[]) => object} */
const binary = (bytes, ...events) => ({ hex: hex(bytes), events });
/** @type {(topic: string, id: number) => object} */
const wireId = (topic, id) => text({ type: 'wire-id', topic, id });
/** @type {(topic: string, key: string, seq?: number) => object} */
const removal = (topic, key, seq) => ({ topic, event: 'remove', data: { key }, seq });

const BOARD = '__cursor:board';
const MAP = '__cursor:map';
const REMOVE_A = `03 ${str('a')}`;

export function clientCases() {
  const first = { topic: 'room', event: 'ping', data: { n: 1 }, seq: 1 };
  const second = { topic: 'hall', event: 'pong', data: [2] };
  return [
    { name: 'an envelope is delivered', steps: [text(first, first), text(second, second)] },
    {
      name: 'member order and unknown members do not matter',
      steps: [text(' {"seq":1,"more":0,"data":{"n":1},"event":"ping","topic":"room"}', first)],
    },
    {
      name: 'a topic and an event make an envelope, whatever the type',
      steps: [text({ type: 'batch', events: [second], ...first }, first)],
    },
    {
      name: 'absent data is null',
      steps: [text({ topic: 'room', event: 'ping' }, { topic: 'room', event: 'ping', data: null })],
    },
    { name: 'a repeated seq is delivered again', steps: [text(first, first), text(first, first)] },
    {
      name: 'a batch is its envelopes in order',
      steps: [
        text({ type: 'batch', events: [first, 7, { topic: 'room' }, second] }, first, second),
        text({ type: 'batch', events: [] }),
      ],
    },
    {
      name: 'control frames and rubbish deliver nothing',
      steps: [
        text({ type: 'welcome', sessionId: '6f1c2f0e-3b7a-4c55-9d10-8a2e4b6c7d90' }),
        text({ type: 'subscribed', topic: 'room', ref: 1, epoch: 9 }),
        text({ type: 'error', code: 'UNHEARD_OF' }),
        text({ type: 'unheard-of', topic: 'room' }),
        text({ topic: '', event: 'ping', data: 1 }),
        ...['', '{"topic":"room","event":"ping"', 'null'].map((rubbish) => text(rubbish)),
        ...['', '00', '02 01 01 00'].map((rubbish) => binary(rubbish)),
        text(first, first),
      ],
    },
    {
      name: 'a wire-id names the topic of a frame',
      steps: [wireId(BOARD, 1), binary(`03 01 01 05 ${REMOVE_A}`, removal(BOARD, 'a', 5))],
    },
    // A client may reconnect after any of these, so nothing follows them.
    ...Object.entries({
      'a cut header': '03 01 01',
      'an unannounced topic id': `03 01 02 00 ${REMOVE_A}`,
      'an unknown schema': `03 09 01 00 ${REMOVE_A}`,
      'a bulk that goes wrong half way': `03 02 01 00 02 02 01 ${str('a')} ${f32(1)} ${f32(2)} 07`,
    }).map(([what, bytes]) => ({
      name: `${what} delivers nothing`,
      steps: [wireId(BOARD, 1), binary(bytes)],
    })),
    {
      name: 'seq 0 is none',
      steps: [wireId(BOARD, 1), binary(`03 01 01 00 ${REMOVE_A}`, removal(BOARD, 'a'))],
    },
    {
      name: 'topic ids past 32 bits stay apart',
      steps: [
        wireId(BOARD, 1),
        wireId(MAP, 2 ** 32 + 1),
        binary(`03 01 ${varint(2 ** 32 + 1)} 00 ${REMOVE_A}`, removal(MAP, 'a')),
        binary(`03 01 01 00 ${REMOVE_A}`, removal(BOARD, 'a')),
      ],
    },
    {
      name: 'a second wire-id replaces the first',
      steps: [
        wireId(BOARD, 1),
        wireId(MAP, 1),
        binary(`03 01 01 00 ${REMOVE_A}`, removal(MAP, 'a')),
      ],
    },
    {
      name: 'the prefix of the topic picks the codec',
      steps: [
        wireId(BOARD, 1),
        wireId('__presence:board', 2),
        wireId('board', 3),
        binary('03 01 01 00 03 00', removal(BOARD, '')),
        binary('03 01 02 00 03 00', { topic: '__presence:board', event: 'heartbeat', data: {} }),
        binary('03 01 03 00 03 00'),
      ],
    },
    {
      name: 'one dictionary serves all topics and schemas',
      steps: [
        wireId(BOARD, 1),
        wireId(MAP, 2),
        binary(`03 02 01 00 03 00 00 ${str('a')}`, removal(BOARD, 'a')),
        binary(`03 03 02 09 01 05 02 ${f32(1.5)} ${f32(2)}`, {
          topic: MAP,
          event: 'update',
          data: at('a', 1.5, 2),
          seq: 9,
        }),
      ],
    },
    {
      name: 'JSON may come between frames',
      steps: [
        wireId(BOARD, 1),
        binary(`03 02 01 01 03 00 00 ${str('a')}`, removal(BOARD, 'a', 1)),
        text(removal(BOARD, 'b', 2), removal(BOARD, 'b', 2)),
        binary('03 02 01 03 03 02', removal(BOARD, 'a', 3)),
      ],
    },
  ];
}
