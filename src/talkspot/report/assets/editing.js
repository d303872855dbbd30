// Adds the corrections to the page's actions and keys, and asks for a copy of a video that does not play.

function fixWord(word) {
  if (!word) return;
  const old = word.node.textContent;
  // An earlier correction may still be on its way, and move the word to another index.
  const index = () => transcript.words.find(({ start, node }) => start === word.start && node.textContent === old)?.index ?? -1;
  retype(word.node, "The word", (text) => {
    const standIn = element("span", "", text); // until the transcript comes back
    word.node.replaceWith(standIn);
    edit("fix_word", () => ({ index: index(), text })).then(() => standIn.replaceWith(word.node));
  });
}

Object.assign(actions, {
  doubtful: nextDoubtful,
  async give() {
    const turn = current;
    const target = turn && (await choosePerson(["Give this turn to"], "target", turn.person));
    if (target) give(target, turn);
  },
  split: () => editTurn("split_turn", (person) => ({ person, at: seconds(player.frame) })),
  remove: () => editTurn("delete_speech", (person, start, end) => ({ person, start, end })),
  async add() {
    const { frame } = player;
    const who = await choosePerson(["Who speaks here?"], "person");
    if (!who) return;
    pointedAt = who.person;
    edit("add_speech", { start: seconds(frame), end: seconds(frame + result.rate), ...who });
  },
  word: () => fixWord(transcript?.current),
  rename: (id) => retype($(`.person[data-id="${id}"] bdi`), "The name", (name) => rename(id, name)),
  undo: () => edit("undo"),
  redo: () => edit("redo"),
});

Object.assign(keys, {
  u: actions.doubtful,
  g: actions.give,
  s: actions.split,
  delete: actions.remove,
  backspace: actions.remove,
  a: actions.add,
  w: actions.word,
  "[": () => moveEdge("start", player.frame),
  "]": () => moveEdge("end", player.frame),
  z: actions.undo,
  y: actions.redo,
  "control+z": actions.undo,
  "control+y": actions.redo,
  "control+shift+z": actions.redo,
});
for (let n = 1; n <= 9; n++) keys[n] = () => personWith(numbers[n - 1]) && give({ target: numbers[n - 1] });
if (transcript) transcript.list.ondblclick = ({ target }) => fixWord(transcript.wordOf.get(target));

async function awaitCopy() {
  const { done, error, ready } = await fetch("copy", { method: "POST" }).then((answer) => answer.json()).catch(() => ({ error: "talkspot review does not answer." }));
  if (player.chosen) return;
  player.tell(error ?? `A copy that plays is being made: ${Math.floor(100 * done)} %`);
  if (ready) player.video.src = "copy";
  else if (!error) setTimeout(awaitCopy, 500);
}

player.giveUp = () => {
  delete player.giveUp; // if the copy fails too, the user is asked for a file
  player.giveUp();
  if (!player.chosen) awaitCopy();
};

numberPeople();
showHistory();
player.seek(Number(location.hash.slice(1)) || player.frame);
