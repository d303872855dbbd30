// The transcript: the word that is being said, seeking by a click, and search.

// Without case and accents, so that "cafe" finds "Café".
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replaceAll("’", "'").toLowerCase();

class Transcript {
  list = $("#words");
  paragraphs = new Map(); // by their words, so that a correction replaces only those that it changed
  wordOf = new WeakMap(); // by node
  matches = [];
  match = -1;

  constructor(seek) {
    this.seek = seek;
    this.read();
    this.list.onclick = ({ target }) => {
      const word = this.wordOf.get(target.closest(".said button")?.nextSibling.querySelector("span") ?? target);
      if (word && getSelection().isCollapsed) this.goTo(word); // selecting text is no seek
    };
    $("#search").oninput = ({ target }) => this.search(target.value);
    $("#search").onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing) this.step(event.shiftKey ? -1 : 1);
      if (event.key === "Escape") event.target.blur();
    };
  }

  // Each of `words` has its frames, its node, its index in the result, and its place in `text`.
  read() {
    const old = this.paragraphs;
    Object.assign(this, { paragraphs: new Map(), words: [], text: "" });
    for (const { person, index, words } of result.utterances) {
      let key = JSON.stringify(words);
      while (this.paragraphs.has(key)) key += "'";
      const paragraph = Object.assign(old.get(key) ?? this.paragraph(words), { person });
      this.paragraphs.set(key, paragraph);
      paragraph.words.forEach((word, n) => {
        word.index = index + n;
        word.from = this.text.length + word.space.length;
        word.to = (this.text += word.space + word.folded).length;
        this.words.push(word);
      });
    }
    for (const [key, { node }] of old) if (!this.paragraphs.has(key)) node.remove();
    let next = this.list.firstChild;
    for (const { node } of this.paragraphs.values()) node === next ? (next = next.nextSibling) : this.list.insertBefore(node, next);
    this.places = this.words.map(({ from, to }) => [from, to]);
    this.inTime = this.words.toSorted((a, b) => a.start - b.start);
    this.starts = this.inTime.map(({ start }) => [start, start]);
    this.chosen = null;
    this.label();
    this.search($("#search").value, false);
  }

  paragraph(packed) {
    const text = Object.assign(element("p", ""), { dir: "auto" });
    const words = packed.map(([start, stop, said, attached], n) => {
      const word = { start, stop, node: element("span", "", said), space: attached && n ? "" : " ", folded: folded(said) };
      this.wordOf.set(word.node, word);
      text.append(word.space, word.node);
      return word;
    });
    const name = element("bdi", "");
    return { words, name, node: element("div", "said", element("button", "", name, element("small", "", timeText(words[0].start))), text) };
  }

  label() {
    for (const paragraph of this.paragraphs.values()) {
      const person = personWith(paragraph.person) ?? { name: "Unknown", colour: "", ink: "" };
      if (paragraph.name.textContent !== person.name) paragraph.name.textContent = person.name;
      if (paragraph.colour !== person.colour) tinted(paragraph.node, person);
      paragraph.colour = person.colour;
    }
  }

  goTo(word) {
    this.chosen = word; // of words that start in one frame, this is the one to light
    this.seek(word.start);
  }

  // The list follows the speech, unless the user has scrolled away from it and playback merely goes on.
  moveTo(frame) {
    const latest = this.inTime[firstEndingAfter(this.starts, frame) - 1];
    const word = this.chosen?.start === frame ? this.chosen : (latest ?? this.inTime[0]);
    if (!word) return;
    const jumped = !(Math.abs(frame - this.frame) < result.rate / 2);
    this.current?.node.classList.remove("now");
    word.node.classList.toggle("now", frame >= word.start && frame < word.stop + result.rate / 4);
    if (jumped || (word !== this.current && this.inView(this.current?.node ?? word.node))) this.reveal(word.node);
    Object.assign(this, { current: word, frame });
  }

  topOf(node) {
    return node.getBoundingClientRect().top - this.list.getBoundingClientRect().top;
  }

  inView(node, margin = 0) {
    return this.topOf(node) >= 0 && this.topOf(node) + node.offsetHeight + margin <= this.list.clientHeight;
  }

  // Paragraphs out of view have only an estimated height, so the word is placed again once they have been laid out.
  reveal(node, again = true) {
    if (this.inView(node, 30)) return;
    this.list.scrollTop += this.topOf(node) - this.list.clientHeight / 3;
    if (again) requestAnimationFrame(() => requestAnimationFrame(() => node === this.revealed && this.reveal(node, false)));
    this.revealed = node;
  }

  search(typed, reveal = true) {
    const wanted = folded(typed).trim().replace(/\s+/g, " ");
    for (const { node } of this.matches.flat()) node.classList.remove("found", "chosen");
    Object.assign(this, { matches: [], match: -1 });
    for (let at = this.text.indexOf(wanted); wanted && at >= 0; at = this.text.indexOf(wanted, at + wanted.length)) {
      const [first, last] = [at, at + wanted.length - 1].map((place) => firstEndingAfter(this.places, place));
      this.matches.push(this.words.slice(first, last + 1));
    }
    for (const { node } of this.matches.flat()) node.classList.add("found");
    $("#count").textContent = wanted && `${this.matches.length} found`;
    if (reveal && this.matches.length) this.reveal(this.matches[0][0].node);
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
