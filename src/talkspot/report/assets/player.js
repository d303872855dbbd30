// The video and the current frame. Without a video the frame can still be set, so the rest of the page works.

class Player {
  video = $("video");
  frame = result.start;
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
    video.ontimeupdate = () => this.follow(); // a hidden tab shows no pictures
    const presented = (_, { mediaTime }) => {
      onPicture((this.pictured = Math.round((mediaTime - this.zero) * result.rate)));
      this.follow();
      video.requestVideoFrameCallback(presented);
    };
    video.requestVideoFrameCallback(presented);
    $("#picker").onchange = ({ target: { files } }) => {
      if (files.length) video.src = URL.createObjectURL(files[0]);
    };
    this.tryNext();
  }

  tryNext() {
    this.ready = false;
    this.video.pause();
    if (this.untried.length) this.video.src = this.untried.shift();
    else $("#missing").hidden = false;
  }

  opened() {
    this.ready = true;
    this.untried = [];
    this.zero = this.video.currentTime;
    $("#missing").hidden = true;
    const length = this.video.duration - this.zero;
    const partLength = (result.stop - result.start) / result.rate;
    const [offWhole, offPart] = [Math.abs(length - (result.duration ?? NaN)), Math.abs(length - partLength)];
    const isPart = offPart < Math.min(offWhole, 1); // as `talkspot render` writes it, starting at 0
    if (isPart) this.zero -= result.start / result.rate;
    $("#mismatch").hidden = isPart || !(Number.isFinite(offWhole) && offWhole > 1);
    this.seek(this.frame);
  }

  follow() {
    const frame = Math.floor((this.video.currentTime - this.zero) * result.rate + 1e-3);
    if (!this.ready) return;
    const standsStill = !this.video.seeking && frame - this.pictured > result.rate / 5; // as in a screen recording
    if (standsStill) this.onPicture(frame);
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
