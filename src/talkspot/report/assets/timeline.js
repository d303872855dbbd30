// The timeline's view and what the pointer does on it: seek, zoom, pan, and a tip for the turn beneath.

function turnText(person, turn) {
  const confidence = person.confidences[person.turns.indexOf(turn)].toFixed(2);
  return [nameOf(person), ` · ${turn.map((end) => timeText(end, 2)).join(" to ")} · confidence ${confidence}`];
}

class Timeline {
  tracks = $("#tracks");
  pan = $("#pan");
  total = Math.max(1, result.stop - result.start);
  view = { start: result.start, length: this.total };
  frame = result.start;

  constructor(seek) {
    const { tracks, pan } = this;
    Object.assign(tracks, { ariaValueMin: result.start / result.rate, ariaValueMax: result.stop / result.rate });
    const scrub = (event) => seek(Math.min(this.frameAt(event), this.view.start + this.view.length - 1), this.laneAt(event));
    let touched = null; // a finger may mean to scroll, so it seeks only once it lifts or moves sideways
    tracks.onpointerdown = (event) => {
      if (event.button) return;
      tracks.setPointerCapture(event.pointerId);
      touched = event.pointerType === "touch" ? event : null;
      if (!touched) scrub(event);
    };
    tracks.onpointermove = (event) => {
      if (touched && Math.abs(event.clientX - touched.clientX) < Math.max(10, Math.abs(event.clientY - touched.clientY))) return;
      touched = null;
      if (tracks.hasPointerCapture(event.pointerId)) scrub(event);
      this.showTip(event);
    };
    tracks.onpointerup = (event) => touched && scrub(event);
    tracks.onpointerleave = () => ($("#tip").hidden = true);
    tracks.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    pan.oninput = () => this.show(result.start + pan.value * (this.total - this.view.length), this.view.length);
    new ResizeObserver(() => this.paint()).observe(tracks);
  }

  frameAt({ clientX }) {
    const { left, width } = this.tracks.getBoundingClientRect();
    return this.view.start + clamp((clientX - left) / width, 0, 1) * this.view.length;
  }

  laneAt({ clientY }) {
    return speakers[Math.floor((clientY - this.tracks.getBoundingClientRect().top - RULER) / LANE)];
  }

  x(frame) {
    return ((frame - this.view.start) / this.view.length) * this.width;
  }

  wheel(event) {
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const { start, length } = this.view;
    if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 100), this.frameAt(event));
    else if (sideways) this.show(start + ((event.deltaX || event.deltaY) / this.width) * length, length);
    else return; // the page scrolls
    event.preventDefault();
  }

  zoom(factor, anchor = this.frame) {
    const length = Math.min(this.total, Math.max(2 * result.rate, this.view.length / factor));
    const place = (anchor - this.view.start) / this.view.length;
    this.show(anchor - (place < 0 || place > 1 ? 0.5 : place) * length, length);
  }

  show(start, length) {
    this.view = { start: clamp(start, result.start, result.start + this.total - length), length };
    this.queued ||= requestAnimationFrame(() => this.paint());
  }

  paint() {
    const { pan, view, total } = this;
    this.queued = null;
    this.width = this.tracks.clientWidth;
    paintLanes($("canvas"), view);
    pan.disabled = view.length >= total;
    pan.value = (view.start - result.start) / (total - view.length || 1);
    pan.style.setProperty("--shown", `${Math.max(28, (this.width * view.length) / total)}px`);
    this.placePlayhead();
  }

  inView(frame) {
    return frame >= this.view.start && frame <= this.view.start + this.view.length;
  }

  // The view turns the page after the playhead, unless the user has panned away from it and playback merely goes on.
  moveTo(frame) {
    const follows = this.inView(this.frame) || Math.abs(frame - this.frame) > result.rate;
    if (follows && !this.inView(frame)) this.show(frame - 0.1 * this.view.length, this.view.length);
    this.frame = frame;
    Object.assign(this.tracks, { ariaValueNow: frame / result.rate, ariaValueText: timeText(frame, 1) });
    this.placePlayhead();
  }

  placePlayhead() {
    $("#playhead").hidden = !this.inView(this.frame);
    $("#playhead").style.translate = `${this.x(this.frame)}px`;
    this.onPlace?.();
  }

  showTip(event) {
    const [tip, frame, { left }] = [$("#tip"), this.frameAt(event), this.tracks.getBoundingClientRect()];
    const person = this.laneAt(event);
    const turn = person && spanAt(person.turns, frame);
    tip.replaceChildren(...(turn ? turnText(person, turn) : [timeText(frame, 2)]));
    tip.hidden = false;
    tip.style.left = `${clamp(event.clientX - left - tip.offsetWidth / 2, 0, this.width - tip.offsetWidth)}px`;
  }
}
