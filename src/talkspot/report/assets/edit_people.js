// Naming and merging people, and saying whose a face is.

const numbers = []; // the ids that the keys 1 to 9 stand for; a person keeps their number while the page is open

function numberPeople() {
  for (const { id } of speakers) if (!numbers.includes(id)) numbers.push(id);
  numbers.slice(0, 9).forEach((id, n) => $(`#lanes [data-id="${id}"]`)?.setAttribute("data-number", n + 1));
}

async function rename(id, name) {
  const names = { [id]: name };
  const refusal = await edit("rename", { names });
  const question = [`${refusal?.insist}, so they seem to be two people.`];
  if (refusal?.insist && (await choose(question, [["Merge them all the same", true]]))) edit("rename", { names, insist: true });
}

async function moveFace(person) {
  const at = seconds(player.drawn);
  const question = ["In this shot, the face marked ", nameOf(person), " belongs to"];
  const target = await choosePerson(question, "target", person, ["Nobody", { target: null }]);
  if (target) edit("move_face", { source: person.id, at, ...target });
}

$("#picture").onclick = ({ target }) => {
  const face = marks.find(({ box }) => box.contains(target));
  face ? moveFace(face.person) : actions.play();
};

// A mouse drags a card from anywhere; a finger only by its portrait, so that the page still scrolls.
$("#everyone").ondragstart = () => false;
$("#everyone").onpointerdown = (press) => {
  const source = press.target.closest(".person");
  if (!source || press.button || press.target.closest("[data-action]")) return;
  const carried = tinted(source.querySelector(".portrait").cloneNode(true), personWith(source.dataset.id));
  let target = null;
  carried.id = "carried";
  document.onpointermove = ({ clientX, clientY }) => {
    if (!carried.isConnected && Math.hypot(clientX - press.clientX, clientY - press.clientY) < 8) return;
    document.body.append(carried);
    Object.assign(carried.style, { left: `${clientX}px`, top: `${clientY}px` });
    scrollBy(0, clientY < 40 ? -12 : clientY > innerHeight - 40 ? 12 : 0);
    target?.classList.remove("target");
    target = document.elementFromPoint(clientX, clientY)?.closest(".person");
    if (target === source) target = null;
    target?.classList.add("target");
  };
  document.onpointerup = document.onpointercancel = ({ type }) => {
    document.onpointermove = document.onpointerup = document.onpointercancel = null;
    carried.remove();
    target?.classList.remove("target");
    if (target && type === "pointerup") rename(source.dataset.id, target.dataset.id);
  };
};
