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

class Person {
  static async from(packed) {
    const corners = await unpack(packed.boxSteps, Int16Array); // all x1, then all y1, x2, y2, each as a step
    for (let i = 1; i < corners.length; i++) corners[i] += corners[i - 1];
    const percent = await unpack(packed.percent, Uint8Array);
    const cues = await Promise.all(
      packed.cues.map(async ({ label, values }) => ({ label, values: await unpack(values, Int16Array) })),
    );
    return Object.assign(new Person(), packed, { corners, percent, cues });
  }

  // The chance of speaking in percent; undefined while the person is absent.
  chance(frame) {
    return this.percent[frame - this.first];
  }

  speaks(frame) {
    return this.chance(frame) >= 50;
  }

  box(frame) {
    if (!spanAt(this.seen, frame)) return null;
    return [0, 1, 2, 3].map((corner) => this.corners[corner * this.percent.length + frame - this.first]);
  }

  // Each cue's mean log odds over the half second around the frame, since one frame alone flickers.
  evidence(frame) {
    const [row, reach] = [frame - this.first, Math.round(result.rate / 4)];
    return this.cues.map(({ label, values }) => {
      const near = values.subarray(Math.max(0, row - reach), row + reach + 1);
      return { label, logOdds: (near.reduce((sum, value) => sum + value, 0) / near.length) * result.evidenceStep };
    });
  }
}

function timeText(frame, decimals = 0) {
  const seconds = Math.floor((frame / result.rate) * 10 ** decimals + 1e-6) / 10 ** decimals;
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const rest = (seconds % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return result.stop >= 3600 * result.rate ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

const result = JSON.parse($("#data").textContent);
const people = await Promise.all(result.people.map(Person.from));
const speakers = people.filter((person) => person.turns.length);
const hasPicture = result.width > 0;
