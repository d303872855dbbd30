// Boxes and names over the video, and a tag for each speaker who is not in the picture, which points to their side.

let marks;

function makeMarks() {
  marks = people.map((person) => ({
    person,
    box: tinted(element("div", "box", nameOf(person)), person),
    voice: tinted(element("div", "voice", nameOf(person), hasPicture ? " · not seen" : ""), person),
  }));
  $("#boxes").replaceChildren(...marks.map(({ box }) => box));
  $("#voices").replaceChildren(...marks.map(({ voice }) => voice));
}

function drawOverlay(frame) {
  for (const { person, box, voice } of marks) {
    const corners = person.box(frame);
    box.hidden = !corners;
    voice.hidden = person.isSeen(frame) || !person.speaks(frame);
    voice.dataset.side = person.side(frame) ?? "";
    if (!corners) continue;
    const [left, top, right, bottom] = corners.map((value, i) => (100 * value) / (i % 2 ? result.height : result.width));
    box.style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
    for (const [name, value] of Object.entries({ x: (left + right) / 2, top, bottom })) box.style.setProperty(`--${name}`, value);
    box.classList.toggle("speaking", person.speaks(frame));
    box.classList.toggle("high", top < 8 && bottom < 92); // more room for the name below
  }
}
