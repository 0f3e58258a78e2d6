// The board's interpolation, on a virtual clock.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Smoother } from '../../spec/reference/board/smoother.js';

const EPOCH = 1_800_000_000_000;

/** The x drawn at each frame, for positions `{x, sent, arrives}` in order of arrival. */
function play(positions, frameMs, untilMs) {
  const smoother = new Smoother();
  const waiting = [...positions];
  const drawn = [];
  for (let now = 0; now <= untilMs; now += frameMs) {
    while (waiting[0]?.arrives <= now) {
      const { x, sent, arrives } = waiting.shift();
      smoother.add('k', { x, y: 0 }, EPOCH + sent, arrives);
    }
    drawn.push({ now, x: smoother.at('k', now)?.x, playing: smoother.isPlaying(now) });
  }
  return drawn;
}

for (const fps of [24, 60, 144]) {
  test(`steady motion delivered unevenly is drawn steadily at ${fps} frames a second`, () => {
    const positions = Array.from({ length: 101 }, (_, index) => {
      const sent = 50 * index;
      return { x: sent, sent, arrives: sent + [0, 30, 5, 22][index % 4] };
    });
    const frameMs = 1000 / fps;
    const drawn = play(positions, frameMs, 5500);
    const settled = drawn.filter(({ now }) => now > 2000 && now < 5000);
    for (let index = 1; index < settled.length; index++) {
      const speed = (settled[index].x - settled[index - 1].x) / frameMs;
      assert.ok(Math.abs(speed - 1) < 0.1, `speed ${speed} at ${settled[index].now} ms`);
    }
    assert.equal(drawn.at(-1).x, 5000);
    assert.equal(drawn.at(-1).playing, false);
  });
}

test('a cursor that has rested sets off from where it is drawn', () => {
  const positions = [
    { x: 0, sent: 0, arrives: 0 },
    { x: 100, sent: 3000, arrives: 3000 },
  ];
  const [start, next, ...rest] = play(positions, 10, 3200).filter(({ now }) => now >= 3000);
  assert.equal(start.x, 0);
  assert.ok(next.x > 0 && next.x < 50);
  assert.equal(rest.at(-1).x, 100);
});
