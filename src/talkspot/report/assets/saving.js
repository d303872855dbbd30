// Sends corrections to the server one at a time, and shows what comes back. The server alone knows how to correct.

const STALE = "This result has been changed elsewhere. Reload to go on from there.";
let queue = Promise.resolve();
let waiting = 0;

function notify(text, mustReload = false) {
  $("#notice span").textContent = text;
  Object.assign($("#notice button"), {
    textContent: mustReload ? "Reload" : "Close",
    onclick() {
      $("#notice").hidden = true;
      if (!mustReload) return;
      location.hash = player.frame;
      location.reload();
    },
  });
  $("#notice").hidden = false;
}

async function show({ html = {}, rows = {}, ...data }) {
  const here = ` ${Math.floor(player.frame / result.block)}`;
  await Promise.all(Object.entries(rows).map(([key, packed]) => key.endsWith(here) && Rows.open(packed)));
  Object.assign(result.rows, rows);
  Object.assign(result, data);
  const focused = document.activeElement.closest(".person")?.dataset.id;
  for (const [part, text] of Object.entries(html)) $(`[data-part="${part}"]`).innerHTML = text; // escaped by the server
  if (data.people) {
    readPeople();
    makeMarks();
    numberPeople();
    timeline.paint();
    transcript?.label();
    $(`.person[data-id="${focused}"] button`)?.focus({ preventScroll: true });
  }
  if (data.utterances) transcript?.read();
  showHistory();
  redraw();
}

function showHistory() {
  for (const direction of ["undo", "redo"]) $(`[data-action="${direction}"]`).disabled = !result.history[direction];
}

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let text = "", part; !(part = await reader.read()).done; ) {
    const lines = (text + part.value).split("\n");
    text = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

// The answer has two lines: the correction as soon as it is made, and the rest once it is saved.
async function send(name, values) {
  const body = JSON.stringify({ name, values, version: result.version, frame: player.frame });
  const response = await fetch("edit", { method: "POST", headers: { "Content-Type": "application/json" }, body });
  for await (const answer of linesOf(response)) {
    if (answer.error) return { ...answer, mustReload: response.ok || response.status === 409 };
    await show(answer);
    if (answer.version) return null;
  }
  throw new Error("the answer broke off");
}

// Resolves to null once saved, or else to the refusal. `values` may be a function, to be called when its turn comes.
function edit(name, values = {}) {
  waiting++;
  $("#status").textContent = "Saving…";
  return (queue = queue.then(async () => {
    const refusal = await send(name, values.call ? values() : values).catch(() => ({
      error: "The change was not saved: talkspot review does not answer. Start it again if it has ended.",
    }));
    if (refusal?.mustReload) result.version = null; // the page no longer shows what the files hold
    if (refusal && !refusal.insist) notify(refusal.error, refusal.mustReload);
    else $("#notice").hidden = true;
    if (!--waiting) $("#status").textContent = refusal ? "Not saved" : "Saved";
    return refusal;
  }));
}

async function watch() {
  const known = result.version;
  const now = waiting || document.hidden ? null : await fetch("version").then((answer) => answer.json()).catch(() => null);
  if (now?.version && known && !waiting && known === result.version && now.version !== known) notify(STALE, true);
}

setInterval(watch, 2000);
onfocus = watch;
onbeforeunload = (event) => void (waiting && event.preventDefault());
