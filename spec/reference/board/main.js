// Joins a room to the page. Everything that is sent or received goes through the package.
import { connect } from 'roomwire';
import { Camera } from './camera.js';
import { startChat } from './chat.js';
import { CursorLayer } from './cursor-layer.js';
import { find, oncePerFrame } from './dom.js';
import { Ink } from './ink.js';
import { startKeys } from './keys.js';
import { Minimap } from './minimap.js';
import { showOwnAvatar, startPanel } from './panel.js';
import { personOf, spriteOf } from './people.js';
import { Pointer } from './pointer.js';
import { startReactions } from './reactions.js';
import { Roster } from './roster.js';
import { drawScenery } from './scenery.js';
import { loadSettings, saveSettings } from './settings.js';
import { showStatus } from './status.js';
import { Survey } from './survey.js';
import { startTools } from './tools.js';

const settings = loadSettings();
const address = () => `ws?${new URLSearchParams({ id: settings.id, name: settings.name })}`;
const connection = connect(address, {
  maxSchema: settings.schema,
  reconnectInterval: 500,
  maxReconnectInterval: 15_000,
});
const room = connection.room(settings.room);

let tool = 'point';
let says = '';
/** @type {Map<string, import('./people.js').Person>} by user id */
let people = new Map();

const redraw = oncePerFrame(draw);
const camera = new Camera(() => {
  survey.reportView();
  moveCursor();
});
const pointer = new Pointer(camera, () => tool !== 'point', moveCursor);
const survey = new Survey(room.cursors, camera);
const minimap = new Minimap(camera, (key) => survey.goTo(key));
const roster = new Roster(settings.id, (id) => survey.goTo(survey.keyOf(id)));
const cursorLayer = new CursorLayer(camera);
const ink = new Ink(camera);

/** This user's cursor, or null to hide it. A message needs one, whatever the pointer does. */
function ownData() {
  const position = says ? pointer.inView : pointer.position;
  if (!position) return null;
  // With the defaults left out it is a plain `{x, y}`, which every schema can carry in binary.
  return {
    ...position,
    tool: tool === 'point' ? undefined : tool,
    color: settings.color || undefined,
    down: pointer.isDrawing || undefined,
  };
}

function moveCursor() {
  const data = ownData();
  if (data) room.cursors.move(data);
  else room.cursors.hide();
  redraw();
}

function draw() {
  // One's own cursor is drawn from the pointer, ahead of the server's echo.
  const own = spriteOf({ key: '', user: settings, data: ownData() }, () => says);
  const others = [...room.cursors.smoothed.get(), ...room.cursors.outOfView.get()].flatMap(
    (cursor) => spriteOf(cursor, (id) => people.get(id)?.says ?? '') ?? [],
  );
  const everyone = own ? [...others, own] : others;
  drawScenery(camera);
  cursorLayer.draw(others, own);
  minimap.draw(everyone);
  ink.draw(everyone);
  if (ink.isFading) redraw();
}

function listPeople() {
  const isStale = room.status.get().state === 'offline';
  const members = room.presence.get().map(personOf);
  // Nobody is known to be typing or talking while the list is stale.
  const listed = isStale ? members.map((each) => ({ ...each, says: '', typing: false })) : members;
  people = new Map(listed.map((person) => [person.id, person]));
  roster.show(listed, isStale);
  draw();
}

room.cursors.smoothed.subscribe(draw);
room.cursors.outOfView.subscribe(redraw);
room.presence.subscribe(oncePerFrame(listPeople));
room.status.subscribe((status) => {
  showStatus(status);
  listPeople();
});

startKeys(camera, pointer);
startReactions(room.reactions, camera, () => pointer.inView);
startChat((message) => {
  says = message.says;
  room.presence.update(message);
  moveCursor();
});
startPanel(connection, settings, redraw);
startTools(personOf(settings).color, {
  toolChosen(chosen) {
    tool = chosen;
    find('#viewport', HTMLElement).dataset.tool = tool;
    moveCursor();
  },
  colorChosen(color) {
    settings.color = color;
    saveSettings(settings);
    room.presence.update({ color });
    showOwnAvatar(settings);
    moveCursor();
  },
});
// After a reload the server may still hold the earlier page's socket, and what it was saying.
room.presence.update({ color: settings.color || null, says: null, typing: null });
