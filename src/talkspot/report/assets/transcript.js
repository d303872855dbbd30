// The transcript: the word that is being said, seeking by a click, and search.

// Without case and accents, so that "cafe" finds "Café".
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replaceAll("’", "'").toLowerCase();

class Transcript {
  list = $("#words");
  words = []; // each with its frames, its node, and its place in `text`
  text = "";
  matches = [];
  match = -1;

  constructor(seek) {
    this.seek = seek;
    this.list.append(...result.utterances.map((utterance) => this.paragraph(utterance)));
    this.places = this.words.map(({ from, to }) => [from, to]);
    this.inTime = this.words.toSorted((a, b) => a.start - b.start);
    this.starts = this.inTime.map(({ start }) => [start, start]);
    const wordOf = new Map(this.words.map((word) => [word.node, word]));
    this.list.onclick = ({ target }) => {
      const word = wordOf.get(target.closest(".said button")?.nextSibling.querySelector("span") ?? target);
      if (word && getSelection().isCollapsed) this.goTo(word); // selecting text is no seek
    };
    $("#search").oninput = ({ target }) => this.search(target.value);
    $("#search").onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing) this.step(event.shiftKey ? -1 : 1);
      if (event.key === "Escape") event.target.blur();
    };
  }

  paragraph({ person, words }) {
    const text = Object.assign(element("p", ""), { dir: "auto" });
    words.forEach(([start, stop, word, attached], index) => {
      const [node, space] = [element("span", "", word), attached && index ? "" : " "];
      const from = this.text.length + space.length;
      this.text += space + folded(word);
      this.words.push({ start, stop, node, from, to: this.text.length });
      text.append(space, node);
    });
    const name = element("bdi", "", people[person]?.name ?? "Unknown");
    const said = element("div", "said", element("button", "", name, element("small", "", timeText(words[0][0]))), text);
    return people[person] ? tinted(said, people[person]) : said;
  }

  goTo(word) {
    this.chosen = word; // of words that start in one frame, this is the one to light
    this.seek(word.start);
  }

  // The list follows the speech, unless the user has scrolled away from it and playback merely goes on.
  moveTo(frame) {
    const latest = this.inTime[firstEndingAfter(this.starts, frame) - 1];
    const word = this.chosen?.start === frame ? this.chosen : (latest ?? this.inTime[0]);
    const jumped = !(Math.abs(frame - this.frame) < result.rate / 2);
    this.current?.node.classList.remove("now");
    word.node.classList.toggle("now", frame >= word.start && frame < word.stop + result.rate / 4);
    if (jumped || (word !== this.current && this.inView(this.current.node))) this.reveal(word.node);
    Object.assign(this, { current: word, frame });
  }

  inView(node, margin = 0) {
    const top = node.offsetTop - this.list.scrollTop;
    return top >= 0 && top + node.offsetHeight + margin <= this.list.clientHeight;
  }

  reveal(node) {
    if (!this.inView(node, 30)) this.list.scrollTop = node.offsetTop - this.list.clientHeight / 3;
  }

  search(typed) {
    const wanted = folded(typed).trim().replace(/\s+/g, " ");
    for (const { node } of this.matches.flat()) node.classList.remove("found", "chosen");
    Object.assign(this, { matches: [], match: -1 });
    for (let at = this.text.indexOf(wanted); wanted && at >= 0; at = this.text.indexOf(wanted, at + wanted.length)) {
      const [first, last] = [at, at + wanted.length - 1].map((place) => firstEndingAfter(this.places, place));
      this.matches.push(this.words.slice(first, last + 1));
    }
    for (const { node } of this.matches.flat()) node.classList.add("found");
    $("#count").textContent = wanted && `${this.matches.length} found`;
    if (this.matches.length) this.reveal(this.matches[0][0].node);
  }

  step(by) {
    const { matches } = this;
    if (!matches.length) return;
    matches[this.match]?.forEach(({ node }) => node.classList.remove("chosen"));
    this.match = (Math.max(this.match + by, -1) + matches.length) % matches.length;
    matches[this.match].forEach(({ node }) => node.classList.add("chosen"));
    $("#count").textContent = `${this.match + 1} of ${matches.length}`;
    this.goTo(matches[this.match][0]);
    this.reveal(matches[this.match][0].node);
  }
}
