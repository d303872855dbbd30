// Boxes and names over the video, and a tag for each speaker who is not in the picture.

const marks = people.map((person) => ({
  person,
  box: $("#boxes").appendChild(tinted(element("div", "box", element("bdi", "", person.name)), person)),
  voice: $("#voices").appendChild(tinted(element("div", "voice", element("bdi", "", person.name), hasPicture ? " · not seen" : ""), person)),
}));

function drawOverlay(frame) {
  for (const { person, box, voice } of marks) {
    const corners = person.box(frame);
    box.hidden = !corners;
    voice.hidden = Boolean(corners) || !person.speaks(frame);
    if (!corners) continue;
    const [left, top, right, bottom] = corners.map((value, i) => (100 * value) / (i % 2 ? result.height : result.width));
    box.style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
    box.classList.toggle("speaking", person.speaks(frame));
    box.classList.toggle("high", top < 8); // no room for the name above
    box.classList.toggle("low", bottom > 92);
  }
}
