// What a client shows after each event. Every list is written out here, from the merge rules.
import { at } from './notation.js';

/** @type {(event: string, data: unknown, ...shown: object[]) => object} */
const step = (event, data, ...shown) => ({ event, data, shown });
/** @type {(key: string, user: unknown, x: number, y: number) => object} */
const cursor = (key, user, x, y) => ({ key, user, data: { x, y } });
/** @type {(key: string, value: unknown) => object} */
const member = (key, value) => ({ key, value });
/** @type {(codec: string) => (name: string, ...steps: object[]) => import('./notation.js').Case} */
const casesOf =
  (codec) =>
  (name, ...steps) => ({ name: `${codec}: ${name}`, codec, steps });

export function mergeCases() {
  return [...cursorCases(), ...presenceCases()];
}

function cursorCases() {
  const rule = casesOf('cursor');
  const ann = { key: 'a', user: 'Ann' };
  const bo = { key: 'b', user: 'Bo' };
  const a = cursor('a', 'Ann', 1, 2);
  const b = cursor('b', 'Bo', 3, 4);
  const both = [step('catalog', [ann, bo]), step('bulk', [at('a', 1, 2), at('b', 3, 4)], a, b)];
  const rich = { x: 5, y: 6, tool: 'pen' };
  return [
    rule('a user alone is not shown', step('join', ann), step('update', at('a', 1, 2), a)),
    rule('a position waits for its user', step('update', at('a', 1, 2)), step('join', ann, a)),
    rule(
      'a null user is known',
      step('join', { key: 'a', user: null }),
      step('update', at('a', 1, 2), { ...a, user: null }),
    ),
    rule(
      'a bulk leaves the others alone',
      ...both,
      step('bulk', [at('b', 7, 8)], a, cursor('b', 'Bo', 7, 8)),
      step('bulk', [], a, cursor('b', 'Bo', 7, 8)),
    ),
    rule(
      'the last entry for a key counts',
      step('join', ann),
      step('bulk', [at('a', 9, 9), at('a', 1, 2)], a),
    ),
    rule(
      'a join replaces the user',
      ...both,
      step('join', { key: 'a', user: 'Al' }, { ...a, user: 'Al' }, b),
    ),
    rule(
      'a catalog hides those it omits, and keeps their positions',
      ...both,
      step('catalog', [bo], b),
      step('join', ann, a, b),
      step('catalog', []),
    ),
    rule(
      'remove forgets the user',
      ...both,
      step('remove', { key: 'a' }, b),
      step('update', at('a', 1, 2), b),
      step('join', ann, b, a),
    ),
    rule(
      'remove forgets the position',
      ...both,
      step('remove', { key: 'a' }, b),
      step('join', ann, b),
      step('remove', { key: 'z' }, b),
    ),
    rule(
      'data is replaced whole',
      step('join', ann),
      step('update', { key: 'a', data: rich }, { ...a, data: rich }),
      step('update', at('a', 1, 2), a),
    ),
    rule(
      'entries without a string key are passed over',
      step('catalog', [{ key: 1, user: 'One' }, null, ann]),
      step('bulk', [{ key: 1, data: { x: 0, y: 0 } }, 7, at('a', 1, 2), at('1', 3, 4)], a),
    ),
    rule(
      'other events change nothing',
      ...both,
      step('time', { t: 5000 }, a, b),
      step('wave', { key: 'a' }, a, b),
      step('catalog', null, a, b),
      step('remove', 'a', a, b),
    ),
    rule(
      'the latest you counts, and its cursor is shown too',
      ...both,
      { ...step('you', { key: 'a' }, a, b), self: 'a' },
      { ...step('you', { key: 'b' }, a, b), self: 'b' },
    ),
  ];
}

function presenceCases() {
  const rule = casesOf('presence');
  const ann = { name: 'Ann' };
  const bo = { name: 'Bo' };
  const cy = { name: 'Cy' };
  const [a, b, c] = [member('a', ann), member('b', bo), member('c', cy)];
  const both = step('state', { a: ann, b: bo }, a, b);
  const typing = step(
    'diff',
    { updates: { a: { typing: true } } },
    member('a', { ...ann, typing: true }),
    b,
  );
  return [
    rule(
      'a state replaces everything',
      both,
      step('state', { c: cy, b: bo }, c, b),
      step('state', {}),
    ),
    rule(
      'joins come and leaves go',
      both,
      step('diff', { joins: { c: cy }, leaves: { a: ann } }, b, c),
    ),
    rule(
      'a diff needs no state, and no part of it is needed',
      step('diff', { joins: { a: ann } }, a),
      step('diff', {}, a),
      step('diff', { leaves: { z: 0 } }, a),
    ),
    rule(
      'leaves come before joins',
      both,
      step('diff', { joins: { a: ann }, leaves: { a: ann } }, b, a),
    ),
    rule(
      'joins come before updates',
      step('diff', { updates: { a: { n: 1 } }, joins: { a: ann } }, member('a', { ...ann, n: 1 })),
    ),
    rule(
      'a join replaces the whole value',
      both,
      typing,
      step('diff', { joins: { a: ann } }, a, b),
    ),
    rule(
      'an update merges one level deep',
      step(
        'state',
        { a: { ...ann, at: { x: 1, y: 2 }, n: 1 } },
        member('a', { ...ann, at: { x: 1, y: 2 }, n: 1 }),
      ),
      step(
        'diff',
        { updates: { a: { at: { x: 3 }, n: null } } },
        member('a', { ...ann, at: { x: 3 }, n: null }),
      ),
    ),
    rule(
      'an update needs a member and an object',
      both,
      step('diff', { updates: { z: { n: 1 }, a: 7, b: null } }, a, b),
    ),
    rule(
      'a heartbeat adds and replaces, and removes nobody',
      both,
      typing,
      step('heartbeat', { c: cy, a: ann }, a, b, c),
      step('heartbeat', {}, a, b, c),
    ),
    rule('a heartbeat of keys changes no value', both, step('heartbeat', ['a', 'z'], a, b)),
    rule(
      'no key is special',
      step('state', { ['__proto__']: ann, '': bo }, member('__proto__', ann), member('', bo)),
      step(
        'diff',
        { updates: { constructor: { n: 1 } }, leaves: { '': bo } },
        member('__proto__', ann),
      ),
    ),
    rule(
      'other events change nothing',
      both,
      step('leave', { a: ann }, a, b),
      step('state', null, a, b),
    ),
  ];
}
