// The chat box. Its text shows beside one's cursor as it is typed, and goes away by itself.
import { find } from './dom.js';

/** How long words stay up after the last key. */
const LINGER_MS = 6_000;

/** @param {(text: string) => void} say called with the text so far, or '' to clear it */
export function startChat(say) {
  const input = find('#chat', HTMLInputElement);
  let timer = 0;

  input.addEventListener('input', () => {
    say(input.value.trim());
    clearTimeout(timer);
    timer = setTimeout(() => say(''), LINGER_MS);
  });

  // Enter readies the box for the next line, and leaves this one up for others to finish reading.
  find('#chat-form', HTMLFormElement).addEventListener('submit', (event) => {
    event.preventDefault();
    input.value = '';
  });

  input.addEventListener('keydown', ({ key, isComposing }) => {
    if (key !== 'Escape' || isComposing) return;
    input.value = '';
    input.blur();
    say('');
  });

  // Typing anywhere else starts a message.
  addEventListener('keydown', ({ key, target, ctrlKey, metaKey }) => {
    const inTextBox = target instanceof HTMLInputElement && target.type === 'text';
    if (/^\S$/u.test(key) && !inTextBox && !ctrlKey && !metaKey) input.focus();
  });
}
