// Who speaks at the current moment, and why.

const FULL_BAR = 3; // log odds per frame
const NO_SAY = 0.02;

function cueRow({ label, meaning, logOdds, needs_face }, isSeen) {
  const cells = [];
  const side = Math.abs(logOdds) < NO_SAY ? "" : logOdds > 0 ? "for" : "against";
  if (logOdds === null) cells.push(element("small", "unmeasured", needs_face && !isSeen ? "no face to measure" : "says nothing here"));
  else {
    const bar = element("i", "");
    bar.style.width = `${side ? 50 * Math.sqrt(Math.min(1, Math.abs(logOdds) / FULL_BAR)) : 0}%`; // so weak cues show
    cells.push(element("span", "scale", bar), element("small", "", side || "even"));
  }
  return Object.assign(element("div", `cue ${side}`, element("span", "", label), ...cells), { title: meaning });
}

function reasons(person, frame, cues = []) {
  const chance = person.chance(frame);
  const state = chance === undefined ? "not present" : `${person.speaks(frame) ? "speaking" : "silent"} · ${chance} %`;
  const heading = element("p", "", nameOf(person), element("span", "", state));
  heading.title = "The chance that this person is speaking";
  const rows = cues.filter(({ key, logOdds }) => key !== "correction" || logOdds).map((cue) => cueRow(cue, person.isSeen(frame)));
  return tinted(element("div", "reason", heading, ...rows), person);
}

function verdict(talking, frame) {
  if (frame < result.start || frame >= result.stop) return ["Not analysed"];
  if (!talking.length) return ["Nobody speaks"];
  if (talking.length > 2) return [`${talking.length} people speak at once`];
  const [first, second] = talking.map(nameOf);
  if (second) return [first, " and ", second, " speak"];
  const side = talking[0].side(frame);
  return [first, talking[0].isSeen(frame) || !hasPicture ? " speaks" : " speaks, unseen", side ? `, to the ${side}` : ""];
}

function sentence(person, frame, cues, talking) {
  const speaks = person.speaks(frame);
  const sign = speaks ? 1 : -1;
  const agreeing = cues.filter(({ logOdds }) => sign * logOdds >= NO_SAY).sort((a, b) => sign * (b.logOdds - a.logOdds));
  if (agreeing.some(({ key }) => key === "correction")) return [speaks ? "You gave this speech to " : "You took this speech from ", nameOf(person), "."];
  const reason = agreeing.map((cue) => (speaks ? cue.when_for : cue.when_against)).find(Boolean);
  if (!speaks) return [nameOf(person), " is silent", reason ? `: ${reason}.` : "."];
  // Where people overlap, the lips may outvote a sound that seems to hold one voice.
  if (person.isSeen(frame) && talking.length > 1) return [nameOf(person), " speaks too", reason ? `: ${reason}.` : "."];
  const heard = talking.length > 1 ? "A further voice is heard, and" : "A voice is heard, and";
  if (person.isSeen(frame) || !hasPicture) return [`${heard} ${reason ?? "no single cue says whose it is"}.`];
  const faces = people.filter((other) => other.isSeen(frame)).length;
  const match = ["no face is in the picture", "it does not match the face", "it matches neither face"][faces];
  return [`${heard} ${match ?? "it matches none of the faces"}.`];
}

function drawMoment(frame, followed) {
  const began = (person) => spanAt(person.turns, frame)[0];
  const talking = speakers.filter((person) => person.speaks(frame));
  const present = speakers.filter((person) => person.chance(frame) !== undefined);
  const shown = new Set([followed, ...talking.toSorted((a, b) => began(b) - began(a))].filter(Boolean));
  // Room that is left goes to whoever is next likeliest; in coarse steps, so that near ties do not swap all the time.
  const rank = (person) => Math.floor(person.chance(frame) / 10);
  for (const person of present.sort((a, b) => rank(b) - rank(a))) if (shown.size < 3) shown.add(person);
  const [first, ...others] = shown;
  const cues = first ? result.cues.map((cue) => ({ ...cue, logOdds: first.evidence(cue, frame) })) : [];
  $("#verdict").replaceChildren(...verdict(talking, frame));
  $("#sentence").replaceChildren(...(first ? sentence(first, frame, cues, talking) : []));
  $("#reasons").replaceChildren(...(first ? [reasons(first, frame, cues)] : []), ...others.map((person) => reasons(person, frame)));
}
