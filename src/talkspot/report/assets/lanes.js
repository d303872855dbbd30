// Paints the timeline's canvas. Only the part in view is visited, so the cost does not grow with zoom or length.

const rootStyle = getComputedStyle(document.documentElement);
const [LANE, RULER] = ["--lane", "--ruler"].map((name) => parseFloat(rootStyle.getPropertyValue(name)));
const TICK_SECONDS = [0.2, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];

function hatching(pen, colour) {
  const tile = new OffscreenCanvas(6, 6).getContext("2d");
  Object.assign(tile, { strokeStyle: colour, lineWidth: 1.7 });
  tile.stroke(new Path2D("M-3 3l6-6M-3 9L9-3M3 9l6-6"));
  return pen.createPattern(tile.canvas, "repeat");
}

function paintLanes(canvas, view) {
  const { clientWidth: width, clientHeight: height } = canvas;
  if (!width || !height) return; // as while the page is being laid out anew
  const density = Math.min(devicePixelRatio, 16000 / height); // browsers limit a canvas's size
  Object.assign(canvas, { width: Math.round(width * density), height: Math.round(height * density) });
  const pen = canvas.getContext("2d");
  pen.scale(density, density);
  const { color: text, fontFamily } = getComputedStyle(canvas);
  const x = (frame) => ((frame - view.start) / view.length) * width;

  const use = (fillStyle, globalAlpha = 1) => Object.assign(pen, { fillStyle, globalAlpha });
  const eachInView = (spans, paint) => {
    for (let i = firstEndingAfter(spans, view.start); i < spans.length && x(spans[i][0]) < width; i++) {
      const left = Math.max(-8, x(spans[i][0]));
      paint(left, Math.max(0.4, Math.min(width + 8, x(spans[i][1])) - left));
    }
  };
  const bars = (spans, top, thickness, radius = 0) =>
    eachInView(spans, (left, length) => {
      if (!radius || length < 4 * radius) return pen.fillRect(left, top, length, thickness);
      pen.beginPath();
      pen.roundRect(left, top, length, thickness, radius);
      pen.fill();
    });

  const seconds = TICK_SECONDS.find((step) => x(view.start + step * result.rate) >= 80) ?? TICK_SECONDS.at(-1);
  const step = seconds * result.rate;
  pen.font = `11px ${fontFamily}`;
  for (let frame = Math.ceil(view.start / step) * step; x(frame) < width; frame += step) {
    const label = timeText(frame, seconds < 1 ? 1 : 0);
    use(text, 0.1).fillRect(Math.round(x(frame)), 2, 1, height);
    if (x(frame) + 5 + pen.measureText(label).width < width) use(text, 0.65).fillText(label, x(frame) + 5, 12);
  }

  use(text, 0.55);
  let lastCut = -Infinity;
  for (const cut of result.cuts.map(x)) {
    if (cut < 0 || cut > width || cut - lastCut < 8) continue;
    pen.fill(new Path2D(`M${cut - 4} ${RULER - 12}h8l-4 6z`));
    lastCut = cut;
  }

  use(text, 0.1);
  bars(result.overlaps, RULER - 3, height);
  use(text);
  bars(result.overlaps, RULER - 4, 3);

  use(text, 0.3);
  bars(result.seenSilent, RULER + (speakers.length + 0.5) * LANE - 1.5, 3);

  speakers.forEach((person, lane) => {
    const [top, thickness] = [RULER + lane * LANE + 6, LANE - 12];
    use(person.colour, 0.45);
    bars(person.seen, top + thickness / 2 - 1.5, 3);
    use(person.colour);
    bars(person.turns, top, thickness, 4);
    if (!hasPicture) return;
    // Unseen speech is hollowed out of its turn, which leaves a hatched bar with an outline.
    const stripes = hatching(pen, person.colour);
    eachInView(person.unseenSpeech, (left, length) => {
      const rim = length > 6 ? 1.5 : 0;
      const inside = [left + rim, top + 2, length - 2 * rim, thickness - 4];
      pen.clearRect(...inside);
      use(stripes).fillRect(...inside);
    });
  });
}
