// Draws cursors. Only those near the view have an element, so a crowded room stays quick.
import { instantiate, setText } from './dom.js';

/** How far outside the view a cursor's label can still reach into it. */
const MARGIN = 260;

/** @typedef {{key: string, x: number, y: number, person: import('./people.js').Person}} Sprite */

export class CursorLayer {
  #root;
  /** @type {Map<string, HTMLElement>} */
  #elements = new Map();

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
  }

  /**
   * @param {Sprite[]} sprites
   * @param {import('./room.js').Rect} view
   */
  draw(sprites, view) {
    const leftOver = this.#elements;
    this.#elements = new Map();
    for (const { key, x, y, person } of sprites) {
      if (x < view.x - MARGIN || x > view.x + view.w + MARGIN) continue;
      if (y < view.y - MARGIN || y > view.y + view.h + MARGIN) continue;
      const element = leftOver.get(key) ?? this.#root.appendChild(instantiate('#cursor-template'));
      leftOver.delete(key);
      this.#elements.set(key, element);
      element.style.translate = `${x}px ${y}px`;
      element.style.setProperty('--hue', String(person.hue));
      setText('.name', person.name, element);
      setText('.says', person.says, element);
    }
    for (const element of leftOver.values()) element.remove();
  }
}
