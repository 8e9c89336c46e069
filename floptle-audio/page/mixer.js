// The AudioWorklet that mixes a page's sound. It does the same sums as src/output/mixer.rs, which
// explains them, and a test holds the two to the same samples.

const EASE_SECONDS = 0.005;
const GLIDE_SECONDS = 0.008;
const RELEASE_SECONDS = 0.25;
const NEGLIGIBLE = 1e-4;
const READ_AHEAD = 3;
const REPORT_SECONDS = 0.02;

/** @typedef {[left: number, right: number, pitch: number, paused: number]} Steering */
/**
 * @typedef {["start", number, number, number, ...Steering]
 *   | ["feed", number, number, Float32Array]
 *   | ["steer", number, ...Steering]
 *   | ["stop", number]} Command
 */

class Track {
  /** @type {Float32Array[]} Left and right samples in turn. */
  queue = [];
  index = 0;
  received = 0;
  read = 0;
  window = new Float32Array(8);
  phase = READ_AHEAD;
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

  /** @param {Float32Array[]} output */
  addTo(output) {
    const { steering, gains, window } = this;
    const step = this.ratio * steering[2];
    const easeStep = Math.fround(1 / (EASE_SECONDS * sampleRate));
    const glide = 1 / (GLIDE_SECONDS * sampleRate);
    const neededToEaseOut = step * (EASE_SECONDS * sampleRate + 2) + READ_AHEAD;
    for (let frame = 0; frame < output[0].length; frame++) {
      const isStarving = !this.isComplete && this.received - this.read < neededToEaseOut;
      const isRunning = !(isStarving || this.isStopped || steering[3]);
      const ease = Math.fround(this.ease + (isRunning ? easeStep : -easeStep));
      this.ease = Math.min(Math.max(ease, 0), 1);
      if (this.ease === 0) {
        gains[0] = steering[0];
        gains[1] = steering[1];
        return;
      }
      for (; this.phase >= 1; this.phase -= 1) this.readFrame();
      const t = this.phase;
      for (let side = 0; side < 2; side++) {
        const gap = steering[side] - gains[side];
        gains[side] += Math.abs(gap) < NEGLIGIBLE ? gap : gap * glide;
        const a = window[side], b = window[side + 2], c = window[side + 4], d = window[side + 6];
        const bend = 2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a);
        output[side][frame] += (b + 0.5 * t * (c - a + t * bend)) * gains[side] * this.ease;
      }
      this.phase += step;
    }
  }

  readFrame() {
    const { queue, window } = this;
    this.read += 1;
    for (let index = 0; index < 6; index++) window[index] = window[index + 2];
    while (queue.length > 0 && this.index === queue[0].length) {
      queue.shift();
      this.index = 0;
    }
    window[6] = queue.length > 0 ? queue[0][this.index++] : 0;
    window[7] = queue.length > 0 ? queue[0][this.index++] : 0;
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
    for (const [id, track] of this.tracks) {
      track.addTo(output);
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
    for (const [id, track] of this.tracks) numbers.push(id, track.read - READ_AHEAD + track.phase);
    this.port.postMessage(Float64Array.from(numbers));
  }
}

registerProcessor("floptle-mixer", Mixer);
