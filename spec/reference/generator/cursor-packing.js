// Streams that reach every code of schema 4, and each edge between two of them.
import { bulk, catalog, join, remove, update } from './cursor-script.js';
import { at } from './notation.js';

/** @param {number[]} xs */
const path = (...xs) => xs.map((x) => update('a', x, 7));

/** @returns {import('./cursor-script.js').Script[]} */
export function packingScripts() {
  const edges = [64, 256, 2048].flatMap((edge) => [edge - 1, edge, -edge, -edge - 1]);
  return [
    { name: 'a steady pace costs two bits', steps: path(10, 13, 16, 19, 19, 19) },
    ...edges.map((change) => ({ name: `the step changes by ${change}`, steps: path(0, change) })),
    { name: 'the step changes by 2^31 - 1', steps: path(1, 2 ** 31) },
    { name: 'the step changes by 2^31, so XOR', steps: path(0, 2 ** 31, 2 ** 31) },
    { name: 'the step changes by -2^31', steps: path(0, -(2 ** 31)) },
    { name: 'the step changes by -2^31 - 1, so XOR', steps: path(1, -(2 ** 31)) },
    {
      name: 'the step outgrows 32 bits',
      steps: path(...[0, 1, 3, 6, 10, 15, 20].map((n) => n * 2 ** 30)),
    },
    {
      name: 'the largest whole numbers',
      steps: path(2 ** 53 - 2 ** 30, 2 ** 53 - 2 ** 29, 2 ** 53, 2 ** 53),
    },
    { name: 'a fraction repeats', steps: path(0.5, 0.5) },
    { name: 'a fraction resets the step', steps: path(10, 20, 20.5, 30, 40, 50) },
    { name: 'a window that fits is reused', steps: path(100.1, 117.3, 117.8, 117.3) },
    { name: 'a window moves up and down', steps: path(100.5, 100, 108.5, 108.625, -108.625) },
    { name: 'a window outlives whole numbers', steps: path(8.5, 8, 9, 10, 10.5) },
    { name: 'a skip past 31', steps: path(1, 1 + 2 ** -23, 1) },
    { name: 'the widest window', steps: path(1 + 2 ** -23, -(2 ** 100), 2 ** -149) },
    {
      name: 'x and y have tracks of their own',
      steps: [update('a', 1, 0.5), update('a', 3, 0.75), update('a', 5, 0.5)],
    },
    {
      name: 'codes run on across entries and bytes',
      steps: [
        bulk(at('a', 1, 1), at('b', 2, 2)),
        bulk(at('b', 3, 2), at('c', 0.5, 9), at('a', 1, 1.5)),
      ],
    },
    { name: 'remove discards tracks', steps: [...path(1, 2), remove('a'), ...path(3, 4)] },
    {
      name: 'join and catalog leave tracks',
      steps: [...path(1, 2), join('a', 1), catalog('b'), ...path(3)],
    },
    {
      name: 'tracks follow the key, not the id',
      maxEntries: 1,
      steps: [...path(1, 2), update('b', 50, 60), ...path(3), update('b', 50, 60)],
    },
    {
      name: 'inline keys have tracks',
      maxEntries: 0,
      steps: [...path(1, 2, 3), remove('a'), ...path(4)],
    },
    { name: 'negative zero survives XOR', steps: path(-0, 0.5, -0, -0.5) },
    { name: 'a whole number after negative zero', steps: path(-0, 0, 1.5) },
    ...[-0, -1e-60].map((zero) => ({
      name: `${zero === 0 ? 'negative zero' : 'what narrows to negative zero'} is plain zero as a step`,
      steps: [...path(9), { ...update('a', zero, 7), readsAs: at('a', 0, 7) }, ...path(0.25, 6, 7)],
    })),
  ];
}
