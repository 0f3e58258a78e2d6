// What this tab asks of the server. The address gives the room, the schema and perhaps a name; the
// tab's own storage keeps its identity over a reload, and out of a link that is shared.
import { tidyName } from './people.js';

/** @typedef {{id: string, name: string, room: string, schema: number}} Settings */

const MOODS = ['Brisk', 'Calm', 'Deft', 'Gentle', 'Jolly', 'Keen', 'Lucky', 'Nimble', 'Sunny'];
const ANIMALS = ['Badger', 'Finch', 'Fox', 'Hare', 'Heron', 'Lynx', 'Newt', 'Otter', 'Puffin'];

/** @returns {Settings} */
export function loadSettings() {
  const query = new URLSearchParams(location.search);
  const schema = query.get('schema') ?? '';
  const name = tidyName(query.get('name') ?? '') || tabStorage()?.getItem('name');
  const settings = {
    id: tabStorage()?.getItem('id') || Math.random().toString(36).slice(2, 12),
    name: name || `${pick(MOODS)} ${pick(ANIMALS)}`,
    room: query.get('room') || 'board',
    schema: /^[0-4]$/.test(schema) ? Number(schema) : 4,
  };
  saveSettings(settings);
  return settings;
}

/** @param {Settings} settings */
export function saveSettings({ id, name, schema }) {
  tabStorage()?.setItem('id', id);
  tabStorage()?.setItem('name', name);
  const address = new URL(location.href);
  address.searchParams.delete('name');
  if (schema === 4) address.searchParams.delete('schema');
  else address.searchParams.set('schema', String(schema));
  history.replaceState(null, '', address);
}

/** A browser that blocks site data throws at the first touch. */
function tabStorage() {
  try {
    return sessionStorage;
  } catch {
    return null;
  }
}

/** @param {string[]} words */
function pick(words) {
  return words[Math.floor(Math.random() * words.length)];
}
