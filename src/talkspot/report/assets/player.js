// The video and the current frame. Without a video the frame can still be set, so the rest of the page works.

class Player {
  video = $("video");
  frame = result.start;
  drawn = result.start; // the frame that `onPicture` last heard of
  ready = false;
  zero = 0; // the video's time at the source's 0; Chromium keeps the clock of a file cut from a longer one

  // `onFrame` hears of every change of `frame`; `onPicture` of the frame that is on screen, which lags in a seek.
  constructor(onFrame, onPicture) {
    Object.assign(this, { onFrame, onPicture, untried: [...result.addresses] });
    const { video } = this;
    video.onerror = () => this.tryNext();
    video.onloadeddata = () => (video.videoWidth || !hasPicture ? this.opened() : this.tryNext());
    video.onplay = video.onpause = () => {
      document.body.classList.toggle("playing", !video.paused);
      if (hasPicture) this.follow();
      else this.tick();
    };
    video.ontimeupdate = video.onended = () => this.follow(); // a hidden tab shows no pictures
    const presented = (_, { mediaTime }) => {
      onPicture((this.drawn = this.pictured = Math.round((mediaTime - this.zero) * result.rate)));
      this.follow();
      video.requestVideoFrameCallback(presented);
    };
    video.requestVideoFrameCallback(presented);
    $("#picker").onchange = ({ target }) => {
      if (!target.files.length) return;
      Object.assign(this, { chosen: target.files[0], untried: [URL.createObjectURL(target.files[0])] });
      target.value = ""; // or choosing the same file again would be no change
      this.tryNext();
    };
    queueMicrotask(() => this.tryNext()); // once the later scripts have had their say
  }

  tryNext() {
    this.ready = false;
    this.video.pause();
    if (this.untried.length) this.video.src = this.untried.shift();
    else this.giveUp();
  }

  giveUp() {
    $("#missing").hidden = false;
    $("#mismatch").hidden = true;
    this.tell(this.chosen && `This browser cannot play ${this.chosen.name}.`);
  }

  tell(text) {
    Object.assign($("#refused"), { textContent: text, hidden: !text });
  }

  opened() {
    this.zero = this.video.currentTime;
    const length = this.video.duration - this.zero;
    const partLength = (result.stop - result.start) / result.rate;
    const [offWhole, offPart] = [Math.abs(length - (result.duration ?? NaN)), Math.abs(length - partLength)];
    const isPart = offPart < Math.min(offWhole, 1); // as `talkspot render` writes it, starting at 0
    if (isPart) this.zero -= result.start / result.rate;
    const fits = isPart || !(Number.isFinite(offWhole) && offWhole > 1);
    if (!fits && this.untried.length && !this.passedOver) {
      this.untried.push((this.passedOver = this.video.src)); // another video of that name, which is the last resort
      return this.tryNext();
    }
    Object.assign(this, { ready: true, untried: [] });
    $("#missing").hidden = true;
    $("#mismatch").hidden = fits;
    this.seek(this.frame);
  }

  follow() {
    if (!this.ready) return;
    let frame = Math.floor((this.video.currentTime - this.zero) * result.rate + 1e-3);
    const { ended } = this.video;
    // The clock stops after the last frame, whose picture stays on screen.
    if (ended && frame < result.stop + result.rate) frame = Math.min(frame, result.stop - 1);
    const standsStill = !this.video.seeking && frame - this.pictured > result.rate / 5; // as in a screen recording
    if (standsStill || ended) this.onPicture((this.drawn = frame));
    if (frame === this.frame) return;
    this.frame = frame;
    this.onFrame(frame);
  }

  // Sound has no pictures to announce the time, and its own announcements are too rare for words.
  tick() {
    cancelAnimationFrame(this.ticking);
    this.follow();
    if (!this.video.paused) this.ticking = requestAnimationFrame(() => this.tick());
  }

  seek(frame) {
    this.frame = clamp(Math.floor(frame), result.start, result.stop - 1);
    // A little into the frame: browsers round times, and would otherwise show the picture before.
    if (this.ready) this.video.currentTime = this.zero + (this.frame + 0.1) / result.rate;
    this.onFrame(this.frame);
  }

  toggle() {
    if (!this.ready) return;
    if (this.video.paused) this.video.play().catch(() => {}); // rejected when a pause overtakes it
    else this.video.pause();
  }
}
