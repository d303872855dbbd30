// Joins the parts, and maps buttons and keys to actions.

const cards = $$(".card");
const darkSystem = matchMedia("(prefers-color-scheme: dark)");
let followed = null;

const timeline = new Timeline((frame) => player.seek(frame));
const transcript = result.utterances.length ? new Transcript((frame) => player.seek(frame)) : null;
const player = new Player(showFrame, drawOverlay);

function showFrame(frame) {
  $("#clock b").textContent = timeText(frame, 2);
  timeline.moveTo(frame);
  transcript?.moveTo(frame);
  if (!hasPicture) drawOverlay(frame);
  drawMoment(frame, followed);
  cards.forEach((card, index) => card.classList.toggle("speaking", speakers[index].speaks(frame)));
}

function turnStarts() {
  return (followed ? [followed] : people).flatMap((person) => person.turns.map(([start]) => start)).sort((a, b) => a - b);
}

function follow(person) {
  followed = person;
  cards.forEach((card, index) => (card.ariaPressed = speakers[index] === person));
  $$("#lanes li").forEach((name, index) => name.classList.toggle("followed", speakers[index] === person));
  const starts = person && !person.speaks(player.frame) ? turnStarts() : [];
  if (starts.length) player.seek(starts.find((start) => start > player.frame) ?? starts[0]);
  else showFrame(player.frame);
}

function press(action, pressed) {
  $(`[data-action="${action}"]`).ariaPressed = pressed;
}

const actions = {
  play: () => player.toggle(),
  nextTurn: () => player.seek(turnStarts().find((start) => start > player.frame) ?? player.frame),
  previousTurn() {
    const slack = player.video.paused ? 0 : result.rate; // or playback would make every press find the same turn
    player.seek(turnStarts().findLast((start) => start < player.frame - slack) ?? result.start);
  },
  zoomIn: () => timeline.zoom(2),
  zoomOut: () => timeline.zoom(1 / 2),
  zoomAll: () => timeline.zoom(0),
  mute: () => press("mute", (player.video.muted = !player.video.muted)),
  boxes: () => press("boxes", !($("#boxes").hidden = $("#voices").hidden = !$("#boxes").hidden)),
  theme() {
    const { style } = document.documentElement;
    style.colorScheme = (style.colorScheme ? style.colorScheme === "dark" : darkSystem.matches) ? "light" : "dark";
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
  ...Object.fromEntries(speakers.slice(0, 9).map((person, index) => [index + 1, () => follow(person)])),
};

document.onkeydown = (event) => {
  const action = keys[event.key.toLowerCase()];
  const ownKey = event.target.matches(event.key === " " ? "button, select, summary, #search" : "select, input");
  if (!action || ownKey || event.ctrlKey || event.metaKey || event.altKey || $("#help").open) return;
  event.preventDefault();
  action();
};
// After a click with the pointer, Space should play, not press the same button again.
document.onclick = (event) => event.detail && event.target.closest("button, summary")?.blur();

for (const button of $$("[data-action]")) button.onclick = actions[button.dataset.action];
cards.forEach((card, index) => (card.onclick = () => follow(followed === speakers[index] ? null : speakers[index])));
$("#picture").onclick = actions.play;
$("#speed").onchange = ({ target }) => (player.video.playbackRate = player.video.defaultPlaybackRate = target.value);
darkSystem.onchange = () => timeline.paint();

$("#clock span").textContent = timeText(result.stop);
press("mute", false);
press("boxes", true);
drawOverlay(player.frame);
showFrame(player.frame);
