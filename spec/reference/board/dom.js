// Typed access to the page. Text goes in through `textContent` alone, so it stays text.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function find(selector, type, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} at ${selector}`);
  return element;
}

/**
 * A copy of the element in a template.
 * @param {string} selector
 */
export function instantiate(selector) {
  const copy = document.importNode(find(selector, HTMLTemplateElement).content, true);
  return find('*', HTMLElement, copy);
}

/**
 * Leaves the element alone if it already says this, which spares a layout.
 * @param {string} selector
 * @param {string} text
 * @param {ParentNode} [root]
 */
export function setText(selector, text, root = document) {
  const element = find(selector, HTMLElement, root);
  if (element.textContent !== text) element.textContent = text;
}
