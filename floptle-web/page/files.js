import { messageOf } from "./failure.js";

/** @import { Received, Source } from "./site.js" */

/** For this long a failed download is the answer, and after it the next request tries again. */
const FAILURE_MS = 2000;
/** This many bytes of the files that can be spared stay in memory, as does one that was used so lately. */
const KEPT_BYTES = 24e6;
const KEPT_MS = 2000;

/**
 * @typedef {object} Held
 * @property {Uint8Array} [bytes]
 * @property {Blob} [blob] The browser keeps it outside the page, and on its disk if memory is short.
 * @property {boolean} [isRecalled] Whether its blob is being read.
 * @property {string} [error]
 * @property {number} [failedAt]
 */

/** The data files that have been downloaded. Each is held once, outside the program's memory. */
export class Files {
  #source;
  /** @type {Map<string, Held>} */
  #held = new Map();
  /** @type {Set<string>} */
  #spared = new Set();
  /** @type {Map<Held, number>} Those of them that are in memory, and when each was last used, oldest first. */
  #used = new Map();
  #usedBytes = 0;

  /** @param {Source} source */
  constructor(source) {
    this.#source = source;
  }

  /**
   * Fetches those that the program starts with.
   * @param {Received} received
   */
  async fetchFirst(received) {
    const { files } = this.#source.site;
    const all = await Promise.all(files.map((file) => this.#source.bytes(file, received)));
    files.forEach(({ name }, index) => this.#held.set(name, { bytes: all[index] }));
  }

  /**
   * Starts a download unless that has been done, and says whether it has ended.
   * @param {string} name
   * @param {number} size
   */
  fetch(name, size) {
    const known = this.#held.get(name);
    if (known?.error) known.failedAt ??= performance.now();
    if (known && performance.now() - (known.failedAt ?? Infinity) < FAILURE_MS) {
      return Boolean(known.bytes ?? known.blob ?? known.error);
    }
    /** @type {Held} */
    const download = {};
    this.#held.set(name, download);
    this.#source
      .bytes({ name, size }, () => {})
      .then(
        (bytes) => ((download.bytes = bytes), this.#touch(name)),
        (error) => (download.error = messageOf(error)),
      );
    return false;
  }

  /**
   * Lets a file be put out of memory.
   * @param {string} name
   */
  spare(name) {
    this.#spared.add(name);
    this.#touch(name);
  }

  /**
   * Starts to bring a file back into memory, and says whether the wait is over.
   * @param {string} name
   * @param {number} size
   */
  recall(name, size) {
    if (!this.fetch(name, size)) return false;
    const known = this.#held.get(name);
    this.#touch(name);
    if (!known?.blob || known.bytes) return true;
    if (!known.isRecalled) {
      known.isRecalled = true;
      known.blob.arrayBuffer().then(
        (buffer) => (Object.assign(known, { bytes: new Uint8Array(buffer), isRecalled: false }), this.#touch(name)),
        // The browser had no room for it, so it is downloaded again.
        () => this.#held.delete(name),
      );
    }
    return false;
  }

  /** Puts the file that has gone unused for longest out of memory, if there are too many. */
  trim() {
    if (this.#usedBytes <= KEPT_BYTES) return;
    const [[oldest, usedAt]] = this.#used;
    if (performance.now() - usedAt < KEPT_MS) return;
    const bytes = /** @type {Uint8Array<ArrayBuffer>} */ (oldest.bytes);
    this.#used.delete(oldest);
    this.#usedBytes -= bytes.length;
    Object.assign(oldest, { blob: oldest.blob ?? new Blob([bytes]), bytes: undefined });
  }

  /**
   * The bytes of a file, or why there are none.
   * @param {string} name
   */
  get(name) {
    const known = this.#held.get(name);
    return known?.bytes ?? known?.error ?? "it has not been downloaded";
  }

  get size() {
    return [...this.#held.values()].reduce((sum, { bytes }) => sum + (bytes?.length ?? 0), 0);
  }

  clear() {
    this.#held.clear();
    this.#used.clear();
    this.#usedBytes = 0;
  }

  /** @param {string} name */
  #touch(name) {
    const known = this.#held.get(name);
    if (!known?.bytes || !this.#spared.has(name)) return;
    if (!this.#used.delete(known)) this.#usedBytes += known.bytes.length;
    this.#used.set(known, performance.now());
  }
}
