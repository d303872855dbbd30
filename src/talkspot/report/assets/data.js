// The result, and small helpers. Times are in frames of the result's grid unless a name says seconds.

const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

// Strings among the children become text nodes, so users' text is never parsed as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function tinted(node, person) {
  node.style.setProperty("--colour", person.colour);
  node.style.setProperty("--ink", person.ink);
  return node;
}

async function unpack(base64, Type) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Type(await new Response(stream).arrayBuffer());
}

// The index of the first of the ordered [start, stop] spans that ends after the frame.
function firstEndingAfter(spans, frame) {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spans[middle][1] > frame) high = middle;
    else low = middle + 1;
  }
  return low;
}

function spanAt(spans, frame) {
  const span = spans[firstEndingAfter(spans, frame)];
  return span && span[0] <= frame ? span : null;
}

// One person's rows in one block. Its columns are x1, y1, x2, y2, the chance of speaking in percent, and the cues.
class Rows {
  static opened = new WeakMap(); // by packed block: its Rows, or a promise of them

  // Null until they are unpacked; then the page is drawn again.
  static of(person, frame) {
    const packed = result.rows[`${person.id} ${Math.floor(frame / result.block)}`];
    if (packed && !Rows.opened.has(packed)) Rows.opened.set(packed, Rows.open(packed).then(() => redraw()));
    return Rows.opened.get(packed) instanceof Rows ? Rows.opened.get(packed) : null;
  }

  static async open(packed) {
    const [first, cues, base64] = packed;
    const values = await unpack(base64, Int16Array);
    const length = values.length / (5 + cues.length);
    for (let i = 1; i < 4 * length; i++) values[i] += values[i - 1]; // the corners are stored as steps
    Rows.opened.set(packed, Object.assign(new Rows(), { first, cues, values, length }));
  }

  value(column, frame) {
    const row = frame - this.first;
    return row >= 0 && row < this.length ? this.values[column * this.length + row] : undefined;
  }
}

class Person {
  rows(frame) {
    Rows.of(this, frame + 2 * result.rate); // so that playback finds the next block unpacked
    return frame >= this.first && frame < this.stop ? Rows.of(this, frame) : null;
  }

  // The chance of speaking in percent; undefined while the person is absent.
  chance(frame) {
    return this.rows(frame)?.value(4, frame);
  }

  speaks(frame) {
    return Boolean(spanAt(this.turns, frame));
  }

  isSeen(frame) {
    return Boolean(spanAt(this.seen, frame));
  }

  // "left" or "right" while the person is beyond that edge of the picture.
  side(frame) {
    return ["left", "right"].find((side) => spanAt(this[side], frame));
  }

  box(frame) {
    const rows = this.isSeen(frame) && this.rows(frame);
    return rows ? [0, 1, 2, 3].map((corner) => rows.value(corner, frame)) : null;
  }

  // A cue's mean log odds near the frame, since one frame alone flickers; null if it measured nothing. The mean stays
  // within the turn or silence, whose other side says the opposite.
  evidence(cue, frame) {
    const rows = this.rows(frame);
    const column = rows?.cues.indexOf(cue.key) ?? -1;
    if (column < 0 || (cue.needs_face && !this.isSeen(frame))) return null;
    const next = firstEndingAfter(this.turns, frame);
    const [from, to] = spanAt(this.turns, frame) ?? [this.turns[next - 1]?.[1] ?? 0, this.turns[next]?.[0] ?? Infinity];
    const [near, reach] = [[], cue.key === "correction" ? 0 : Math.floor(result.rate / 2)];
    for (let at = Math.max(from, frame - reach); at < Math.min(to, frame + reach + 1); at++) near.push(rows.value(5 + column, at));
    const known = near.filter((value) => value !== undefined);
    return known.some(Boolean) ? (known.reduce((sum, value) => sum + value) / known.length) * result.evidenceStep : null;
  }
}

function timeText(frame, decimals = 0) {
  const seconds = Math.floor((frame / result.rate) * 10 ** decimals + 1e-6) / 10 ** decimals;
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const rest = (seconds % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return result.stop >= 3600 * result.rate ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

const result = JSON.parse($("#data").textContent);
const hasPicture = result.width > 0;
let people, speakers;

function readPeople() {
  people = result.people.map((data) => Object.assign(new Person(), data));
  speakers = people.filter((person) => person.turns.length);
}

const personWith = (id) => people.find((person) => person.id === id);
const nameOf = (person) => element("bdi", "", person.name);
readPeople();
