// Who speaks at the current moment, and which cues spoke for it.

const FULL_BAR = 3; // log odds per frame
const NO_SAY = 0.02;

function cueRow({ label, logOdds }) {
  const side = Math.abs(logOdds) < NO_SAY ? "" : logOdds > 0 ? "for" : "against";
  const bar = element("i", "");
  bar.style.width = `${side ? 50 * Math.sqrt(Math.min(1, Math.abs(logOdds) / FULL_BAR)) : 0}%`; // so weak cues show
  return element("div", `cue ${side}`, element("span", "", label), element("span", "scale", bar), element("small", "", side || "–"));
}

function reasons(person, frame) {
  const chance = person.chance(frame);
  const state = chance === undefined ? "not present" : `${person.speaks(frame) ? "speaking" : "silent"} · ${chance} %`;
  const heading = element("p", "", element("bdi", "", person.name), element("span", "", state));
  heading.title = "The chance that this person is speaking";
  return tinted(element("div", "reason", heading, ...(chance === undefined ? [] : person.evidence(frame).map(cueRow))), person);
}

function verdict(talking, frame) {
  if (frame < result.start || frame > result.stop) return ["Not analysed"];
  if (!talking.length) return ["Nobody speaks"];
  if (talking.length > 2) return [`${talking.length} people speak at once`];
  const [first, second] = talking.map((person) => element("bdi", "", person.name));
  return second ? [first, " and ", second, " speak"] : [first, talking[0].box(frame) || !hasPicture ? " speaks" : " speaks, unseen"];
}

function drawMoment(frame, followed) {
  const talking = speakers.filter((person) => person.speaks(frame));
  const present = speakers.filter((person) => person.chance(frame) !== undefined);
  const shown = new Set([followed, ...talking].filter(Boolean));
  // Room that is left goes to whoever is next likeliest; in coarse steps, so that near ties do not swap all the time.
  const rank = (person) => Math.floor(person.chance(frame) / 10);
  for (const person of present.sort((a, b) => rank(b) - rank(a))) if (shown.size < 2) shown.add(person);
  $("#verdict").replaceChildren(...verdict(talking, frame));
  $("#reasons").replaceChildren(...[...shown].map((person) => reasons(person, frame)));
}
