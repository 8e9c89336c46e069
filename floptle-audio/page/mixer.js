// The AudioWorklet that mixes a page's sound. It does the same sums as mixer.rs and resampler.rs in
// src/output, which explain them, and a test holds the two to the same samples.

const EASE_SECONDS = 0.005;
const GLIDE_SECONDS = 0.008;
const RELEASE_SECONDS = 0.25;
const NEGLIGIBLE = 1e-4;
const REPORT_SECONDS = 0.02;
const HALF_WIDTH = 12;
const CUTOFF = 0.45;
const KAISER_BETA = 7;
const POINTS_A_FRAME = 128;
const WIDEST = 32;
const HISTORY = 1024;
const FILTER_BUDGET = 384;

const KERNEL = new Float32Array((HALF_WIDTH + 2) * POINTS_A_FRAME);
for (let index = 0; index < HALF_WIDTH * POINTS_A_FRAME; index++) {
  const distance = index / POINTS_A_FRAME;
  const angle = 2 * Math.PI * CUTOFF * distance;
  const square = KAISER_BETA ** 2 * (1 - (distance / HALF_WIDTH) ** 2);
  let bessel = 1;
  for (let k = 23; k > 0; k--) bessel = 1 + (bessel * square) / (4 * k * k);
  KERNEL[index] = (index ? Math.sin(angle) / angle : 1) * bessel;
}

/** @typedef {[left: number, right: number, pitch: number, paused: number]} Steering */
/**
 * @typedef {["start", number, number, number, ...Steering]
 *   | ["feed", number, number, Float32Array]
 *   | ["steer", number, ...Steering]
 *   | ["stop", number]} Command
 */

/**
 * Where a track's history holds a frame's left sample.
 * @param {number} frame
 */
const slot = (frame) => 2 * (frame & (HISTORY - 1));

class Track {
  /** @type {Float32Array[]} Left and right samples in turn. */
  queue = [];
  index = 0;
  received = 0;
  read = 0;
  history = new Float32Array(2 * HISTORY);
  frame = 0;
  phase = 0;
  value = new Float32Array(2);
  isComplete = false;
  isStopped = false;

  /**
   * @param {number} rate
   * @param {number} easeIn
   * @param {Steering} steering
   */
  constructor(rate, easeIn, steering) {
    this.ratio = rate / sampleRate;
    this.steering = steering;
    this.gains = Float32Array.of(steering[0], steering[1]);
    this.ease = easeIn || steering[3] ? 0 : 1;
  }

  /**
   * @param {Float32Array[]} output
   * @param {number} budget The reach that is left for filters.
   * @returns {number} How much of it this track takes.
   */
  addTo(output, budget) {
    const { steering, gains, value } = this;
    const step = this.ratio * steering[2];
    const width = Math.min(Math.max(step, 1), WIDEST);
    const wanted = Math.ceil(HALF_WIDTH * width);
    const isHeld = steering[3] && this.ease === 0;
    const isFiltered = (step > 1 || (steering[2] > 1 && step < 1)) && wanted <= budget && !isHeld;
    const reach = isFiltered ? wanted : 2;
    const easeStep = Math.fround(1 / (EASE_SECONDS * sampleRate));
    const glide = 1 / (GLIDE_SECONDS * sampleRate);
    const neededToEaseOut = step * (EASE_SECONDS * sampleRate + 2) + reach + 1;
    for (let frame = 0; frame < output[0].length; frame++) {
      const isStarving = !this.isComplete && this.received - (this.frame + this.phase) < neededToEaseOut;
      const isRunning = !(isStarving || this.isStopped || steering[3]);
      const ease = Math.fround(this.ease + (isRunning ? easeStep : -easeStep));
      this.ease = Math.min(Math.max(ease, 0), 1);
      if (this.ease === 0) {
        gains[0] = steering[0];
        gains[1] = steering[1];
        break;
      }
      while (this.read <= this.frame + reach) this.readFrame();
      if (isFiltered) this.filter(reach, POINTS_A_FRAME / width);
      else this.interpolate();
      for (let side = 0; side < 2; side++) {
        const gap = steering[side] - gains[side];
        gains[side] += Math.abs(gap) < NEGLIGIBLE ? gap : gap * glide;
        output[side][frame] += value[side] * gains[side] * this.ease;
      }
      this.phase += step;
      const whole = Math.floor(this.phase);
      this.frame += whole;
      this.phase -= whole;
    }
    return isFiltered ? reach : 0;
  }

  interpolate() {
    const { history, frame, phase: t } = this;
    for (let side = 0; side < 2; side++) {
      const a = history[slot(frame - 1) + side], b = history[slot(frame) + side];
      const c = history[slot(frame + 1) + side], d = history[slot(frame + 2) + side];
      const bend = 2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a);
      this.value[side] = b + 0.5 * t * (c - a + t * bend);
    }
  }

  /**
   * @param {number} reach
   * @param {number} spacing
   */
  filter(reach, spacing) {
    const { history, phase } = this;
    const frame = this.frame & (HISTORY - 1);
    let left = 0, right = 0, total = 0;
    for (let offset = 1 - reach; offset <= reach; offset++) {
      const point = Math.abs(offset - phase) * spacing;
      const index = point | 0;
      const weight = KERNEL[index] + (KERNEL[index + 1] - KERNEL[index]) * (point - index);
      const at = slot(frame + offset);
      left += history[at] * weight;
      right += history[at + 1] * weight;
      total += weight;
    }
    this.value[0] = left / total;
    this.value[1] = right / total;
  }

  readFrame() {
    const { queue, history } = this;
    const at = slot(this.read++);
    while (queue.length > 0 && this.index === queue[0].length) {
      queue.shift();
      this.index = 0;
    }
    history[at] = queue.length > 0 ? queue[0][this.index++] : 0;
    history[at + 1] = queue.length > 0 ? queue[0][this.index++] : 0;
  }
}

class Mixer extends AudioWorkletProcessor {
  /** @type {Map<number, Track>} */
  tracks = new Map();
  limiterGain = 1;
  reportedAt = -Infinity;

  constructor() {
    super();
    this.port.onmessage = (/** @type {MessageEvent<Command[]>} */ { data }) => {
      for (const command of data) this.obey(command);
    };
  }

  /** @param {Command} command */
  obey(command) {
    if (command[0] === "start") {
      const [, id, rate, easeIn, ...steering] = command;
      this.tracks.set(id, new Track(rate, easeIn, steering));
      return;
    }
    const track = this.tracks.get(command[1]);
    if (!track) return;
    if (command[0] === "feed") {
      track.isComplete = Boolean(command[2]);
      track.received += command[3].length / 2;
      track.queue.push(command[3]);
    } else if (command[0] === "steer") {
      const [, , ...steering] = command;
      track.steering = steering;
    } else {
      track.isStopped = true;
    }
  }

  /**
   * @param {Float32Array[][]} _inputs
   * @param {Float32Array[][]} outputs
   */
  process(_inputs, [output]) {
    const [left, right] = output;
    left.fill(0);
    right.fill(0);
    let budget = FILTER_BUDGET;
    for (const [id, track] of this.tracks) {
      budget -= track.addTo(output, budget);
      if (track.isStopped && track.ease === 0) this.tracks.delete(id);
    }
    for (let frame = 0; frame < left.length; frame++) {
      const peak = Math.max(Math.abs(left[frame]), Math.abs(right[frame]), 1);
      this.limiterGain = Math.min(this.limiterGain + 1 / (RELEASE_SECONDS * sampleRate), 1 / peak);
      left[frame] *= this.limiterGain;
      right[frame] *= this.limiterGain;
    }
    this.report(currentTime + left.length / sampleRate);
    return true;
  }

  /**
   * Sends the context's time, and then each track's number and how much of it has been mixed.
   * @param {number} time
   */
  report(time) {
    if (this.tracks.size === 0 || time - this.reportedAt < REPORT_SECONDS) return;
    this.reportedAt = time;
    const numbers = [time];
    for (const [id, track] of this.tracks) numbers.push(id, track.frame + track.phase);
    this.port.postMessage(Float64Array.from(numbers));
  }
}

registerProcessor("floptle-mixer", Mixer);
