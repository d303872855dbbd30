// Joins the parts, and maps buttons and keys to actions.

const darkSystem = matchMedia("(prefers-color-scheme: dark)");
let followed = null; // an id
let pointedAt = null; // the id of the person in whose lane the user last sought

const timeline = new Timeline((frame, person) => {
  pointedAt = person?.id;
  player.seek(frame);
});
const transcript = result.utterances.length ? new Transcript((frame) => player.seek(frame)) : null;
const player = new Player(showFrame, drawOverlay);

function showFrame(frame) {
  $("#clock b").textContent = timeText(frame, 2);
  timeline.moveTo(frame);
  transcript?.moveTo(frame);
  if (!hasPicture) drawOverlay(frame);
  drawMoment(frame, personWith(followed));
  for (const card of $$(".card")) {
    card.classList.toggle("speaking", personWith(card.parentNode.dataset.id).speaks(frame));
    card.ariaPressed = card.parentNode.dataset.id === followed;
  }
  for (const name of $$("#lanes li")) name.classList.toggle("followed", name.dataset.id === followed);
}

function redraw() {
  drawOverlay(player.drawn);
  showFrame(player.frame);
}

function turnStarts() {
  const visited = personWith(followed) ? [personWith(followed)] : people;
  return visited.flatMap((person) => person.turns.map(([start]) => start)).sort((a, b) => a - b);
}

function follow(id) {
  followed = id;
  const starts = id && !personWith(id).speaks(player.frame) ? turnStarts() : [];
  if (starts.length) player.seek(starts.find((start) => start > player.frame) ?? starts[0]);
  else showFrame(player.frame);
}

// Browsers may refuse a page its storage.
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function press(action, pressed) {
  $(`[data-action="${action}"]`).ariaPressed = pressed;
}

const actions = {
  play: () => player.toggle(),
  nextTurn: () => player.seek(turnStarts().find((start) => start > player.frame) ?? player.frame),
  previousTurn() {
    const slack = player.video.paused ? 0 : result.rate; // or playback would make every press find the same turn
    const starts = turnStarts();
    player.seek(starts.findLast((start) => start < player.frame - slack) ?? (followed && starts.length ? starts[0] : result.start));
  },
  zoomIn: () => timeline.zoom(2),
  zoomOut: () => timeline.zoom(1 / 2),
  zoomAll: () => timeline.zoom(0),
  mute: () => press("mute", (player.video.muted = !player.video.muted)),
  boxes: () => press("boxes", !($("#boxes").hidden = $("#voices").hidden = !$("#boxes").hidden)),
  theme() {
    const { style } = document.documentElement;
    style.colorScheme = (style.colorScheme ? style.colorScheme === "dark" : darkSystem.matches) ? "light" : "dark";
    stored((storage) => storage.setItem("talkspot-theme", style.colorScheme));
    timeline.paint();
  },
  help: () => $("#help").showModal(),
  nextMatch: () => transcript.step(1),
  previousMatch: () => transcript.step(-1),
  choose: () => $("#picker").click(),
};

const skip = (frames) => () => player.seek(player.frame + frames);
const keys = {
  " ": actions.play,
  k: actions.play,
  arrowleft: skip(-5 * result.rate),
  arrowright: skip(5 * result.rate),
  ",": skip(-1),
  ".": skip(1),
  home: skip(-Infinity),
  end: skip(Infinity),
  p: actions.previousTurn,
  n: actions.nextTurn,
  escape: () => follow(null),
  "+": actions.zoomIn,
  "=": actions.zoomIn,
  "-": actions.zoomOut,
  0: actions.zoomAll,
  b: actions.boxes,
  m: actions.mute,
  t: actions.theme,
  "?": actions.help,
  ...(transcript && { "/": () => $("#search").select() }),
  ...Object.fromEntries(speakers.slice(0, 9).map((person, index) => [index + 1, () => follow(person.id)])),
};

// A control keeps the keys that work it only if it was reached by keyboard. After a click, Space should play.
let byKeyboard = true;
document.addEventListener("pointerdown", () => (byKeyboard = false), true);

function isOwnKey({ target, key }) {
  if (target.matches("input:not([type=range])") || $("dialog[open]")) return true;
  if (key === " ") return byKeyboard && target.matches("button:not(.card), select, summary");
  return byKeyboard && target.matches("select, input") && /^(Arrow|Home|End)/.test(key);
}

document.onkeydown = (event) => {
  byKeyboard ||= event.key === "Tab";
  const control = (event.ctrlKey && !event.altKey) || event.metaKey; // AltGr, which types [ and ], is Ctrl and Alt
  const action = keys[(control ? `control+${event.shiftKey ? "shift+" : ""}` : "") + event.key.toLowerCase()];
  if (!action || isOwnKey(event) || (event.altKey && event.key.length > 1)) return;
  event.preventDefault();
  action();
};
document.onkeyup = (event) => event.key === " " && !isOwnKey(event) && event.preventDefault(); // it would press a button
document.onclick = ({ target }) => {
  const [button, id] = [target.closest("[data-action]"), target.closest(".person")?.dataset.id];
  if (button) actions[button.dataset.action](id);
  else if (target.closest(".card")) follow(followed === id ? null : id);
};
$("#picture").onclick = actions.play;
$("#speed").onchange = ({ target }) => (player.video.playbackRate = player.video.defaultPlaybackRate = target.value);
darkSystem.onchange = () => timeline.paint();

$("#clock span").textContent = ` / ${timeText(result.stop)}`;
press("mute", false);
press("boxes", true);
document.documentElement.style.colorScheme = stored((storage) => storage.getItem("talkspot-theme")) ?? "";
$("#reasons").style.setProperty("--cues", result.cues.length);
$("#reasons").style.setProperty("--people", Math.min(3, speakers.length));
makeMarks();
redraw();
