// The two ways in which the page asks: a choice, and a line of text.

// Resolves to the value of the chosen one of [label, value, person], or to undefined.
function choose(question, choices) {
  const dialog = $("#question");
  player.video.pause();
  return new Promise((resolve) => {
    const buttons = choices.map(([label, value, person]) => {
      const button = element("button", "", ...[label].flat());
      button.onclick = () => {
        resolve(value);
        dialog.close();
      };
      return person ? tinted(button, person) : button;
    });
    $("#question h3").replaceChildren(...question);
    $("#question div").replaceChildren(...buttons);
    dialog.onclose = () => dialog.open || resolve();
    dialog.showModal();
  });
}

// Resolves to the arguments that name the chosen person as `key`. Someone new is called by their id at first.
function choosePerson(question, key, except, ...more) {
  const others = [...speakers, ...people.filter((person) => !person.turns.length)].filter((person) => person !== except);
  const choices = others.map((person) => [nameOf(person), { [key]: person.id }, person]);
  return choose(question, [...choices, ["Someone new", { [key]: "", new: true }], ...more]);
}

// Lays a field over the node. Enter or leaving the field takes a changed text, and Escape drops it.
function retype(node, label, take) {
  player.video.pause();
  node.scrollIntoView({ block: "nearest" });
  const [old, { left, top, width }] = [node.textContent, node.getBoundingClientRect()];
  const field = Object.assign(element("input", ""), { id: "typing", value: old, maxLength: 100, ariaLabel: label });
  const [room, length] = [document.documentElement.clientWidth, clamp(width + 40, 170, 260)];
  Object.assign(field.style, { left: `${clamp(left - 8, 0, room - length - 8) + scrollX}px`, top: `${top - 5 + scrollY}px`, width: `${length}px` });
  field.onblur = () => {
    field.onblur = null;
    field.remove();
    if (field.value !== old) take(field.value);
  };
  field.onkeydown = (event) => {
    if (event.key === "Escape") field.value = old;
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) field.blur();
  };
  document.body.append(field);
  field.focus();
  field.select();
}
