// The current turn, and what can be done to it.

const seconds = (frame) => frame / result.rate;
const visited = []; // the spans to which the walk through doubtful turns has led
let current = null; // { person, span }

// The turn under the playhead. The last one stays current for a while in the silence around it, as a hand lags the ear.
function findCurrent() {
  const { frame } = player;
  const turnOf = (person, at) => person && spanAt(person.turns, at) && { person, span: spanAt(person.turns, at) };
  const running = speakers.map((person) => turnOf(person, frame)).filter(Boolean).sort((a, b) => b.span[0] - a.span[0]);
  const chosen = [pointedAt, followed].map((id) => running.find(({ person }) => person.id === id)).find(Boolean);
  const last = current && turnOf(personWith(current.person.id), Math.floor((current.span[0] + current.span[1]) / 2));
  const isNear = last && frame > last.span[0] - 3 * result.rate && frame < last.span[1] + 3 * result.rate;
  return chosen ?? running[0] ?? (isNear ? last : null);
}

function editTurn(name, values, turn = current) {
  if (turn) edit(name, values(turn.person.id, ...turn.span.map(seconds)));
}

function give(target, turn = current) {
  if (target.target === turn?.person.id) return;
  pointedAt = target.target;
  editTurn("reassign", (source, start, end) => ({ source, start, end, ...target }), turn);
}

const moveEdge = (side, frame, turn) => editTurn("move_edge", (person, at) => ({ person, at, [side]: seconds(frame) }), turn);

function nextDoubtful() {
  const turns = speakers.flatMap((person) => person.turns.map((span, n) => ({ person, span, confidence: person.confidences[n] })));
  const isVisited = ({ span }) => visited.some(([start, stop]) => start <= span[0] && span[1] <= stop);
  const next = turns.sort((a, b) => a.confidence - b.confidence || a.span[0] - b.span[0]).find((turn) => !isVisited(turn));
  if (!next) {
    visited.length = 0;
    return notify("You have visited every turn.");
  }
  const [start, stop] = next.span;
  visited.push(next.span);
  pointedAt = next.person.id;
  if (timeline.x(stop) - timeline.x(start) < 20) timeline.zoom(timeline.view.length / (30 * result.rate), start);
  player.seek(start);
}

// An outline around a turn, whose ends can be dragged.
class Outline {
  constructor(id) {
    this.node = Object.assign(element("div", "turn", element("i", ""), element("i", "")), { id, hidden: true });
    timeline.tracks.append(this.node);
    [...this.node.children].forEach((grip, side) => (grip.onpointerdown = (event) => this.drag(event, grip, side)));
  }

  show(turn) {
    if (this.node.classList.contains("dragged")) return;
    this.turn = turn;
    this.node.hidden = !turn;
    if (turn) this.place(turn.span);
  }

  place(span) {
    const [left, right] = span.map((frame) => clamp(timeline.x(frame), -50, timeline.width + 50));
    const top = RULER + speakers.indexOf(this.turn.person) * LANE + 4;
    Object.assign(this.node.style, { left: `${left}px`, width: `${right - left}px`, top: `${top}px` });
  }

  drag(press, grip, side) {
    if (press.button) return;
    press.stopPropagation();
    const [{ turn }, span] = [this, [...this.turn.span]];
    const [low, high] = side ? [span[0] + 1, result.stop] : [result.start, span[1] - 1];
    grip.setPointerCapture(press.pointerId);
    this.node.classList.add("dragged");
    grip.onpointermove = ({ clientX }) => {
      const shift = Math.abs(clientX - press.clientX) < 3 ? 0 : ((clientX - press.clientX) / timeline.width) * timeline.view.length;
      span[side] = clamp(turn.span[side] + Math.round(shift), low, high);
      this.place(span);
    };
    grip.onpointerup = grip.onpointercancel = ({ type }) => {
      grip.onpointermove = grip.onpointerup = grip.onpointercancel = null;
      this.node.classList.remove("dragged");
      pointedAt = turn.person.id;
      player.seek(span[side] - side);
      if (type === "pointerup" && span[side] !== turn.span[side]) moveEdge(side ? "end" : "start", span[side], turn);
    };
  }
}

const [hovered, selected] = [new Outline("hovered"), new Outline("selected")];

timeline.tracks.addEventListener("pointermove", (event) => {
  if (event.buttons || event.target.matches(".turn i")) return;
  const [person, frame, reach] = [timeline.laneAt(event), timeline.frameAt(event), (5 / timeline.width) * timeline.view.length];
  const span = person && [0, -reach, reach].map((shift) => spanAt(person.turns, frame + shift)).find(Boolean);
  hovered.show(span && timeline.x(span[1]) - timeline.x(span[0]) > 12 ? { person, span } : null);
});

timeline.onPlace = () => {
  selected.show((current = findCurrent()));
  hovered.show(null);
  for (const button of $$("[data-needs=turn]")) button.disabled = !current;
  $("#current").replaceChildren(...(current ? turnText(current.person, current.span) : ["No turn at the playhead"]));
};
