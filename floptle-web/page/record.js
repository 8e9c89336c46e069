// The last lines of a run, kept where they outlive the tab's process.
//
// Each run holds a lock for as long as it lives, and removes its record when it closes. A record
// whose lock is free is therefore that of a run that never closed.

/** @import { Crash, Level } from "./floptle.js" */
/** @import { Shelf } from "./storage.js" */

const KEPT_LINES = 200;
const LONGEST_LINE = 240;
/** Lines are stored in a ring of pages, so that a new one rewrites only a few others. */
const PAGE_LINES = 10;
const PAGES = KEPT_LINES / PAGE_LINES + 1;
/** Past this many writes without a break, lines wait for the end of the frame. */
const BURST = 8;

/** @typedef {[number: number, at: number, level: Level, text: string]} Line */

export class CrashRecord {
  #shelf;
  #startedAt = Date.now();
  #run = `run/${this.#startedAt}-${Math.random().toString(36).slice(2)}/`;
  /** @type {Line[][]} */
  #pages = [];
  /** @type {Set<number>} */
  #unwritten = new Set();
  #count = 0;
  #burst = 0;
  #isOpen = false;

  /** @param {Shelf} shelf */
  constructor(shelf) {
    this.#shelf = shelf;
  }

  /**
   * Begins to keep this run's record, and gives that of the last run that never closed.
   * @param {AbortSignal} signal
   * @returns {Promise<Crash | null>}
   */
  async open(signal) {
    const runs = new Set(this.#shelf.keysFrom("run/").map((key) => key.replace(/[^/]*$/, "")));
    const ended = new Promise((resolve) => signal.addEventListener("abort", resolve));
    let alive;
    try {
      await new Promise((resolve, reject) => {
        const hold = () => (resolve(0), ended);
        navigator.locks.request(this.#shelf.prefix + this.#run, hold).catch(reject);
      });
      alive = (await navigator.locks.query()).held?.map((lock) => lock.name);
    } catch {
      // A frame that is refused locks is refused storage too.
      return null;
    }
    const dead = [...runs].filter((run) => !alive?.includes(this.#shelf.prefix + run)).sort();
    const crash = dead.map((run) => this.#read(run)).findLast(Boolean) ?? null;
    dead.forEach((run) => this.#shelf.removeFrom(run));

    addEventListener("pagehide", () => this.close(), { signal });
    addEventListener("pageshow", () => this.#reopen(), { signal });
    // A phone ends a hidden page, or its whole browser, with no further event.
    const follow = () => (document.hidden ? this.close() : this.#reopen());
    if (matchMedia("(pointer: coarse)").matches) document.addEventListener("visibilitychange", follow, { signal });
    signal.addEventListener("abort", () => this.close());
    if (!signal.aborted) this.#reopen();
    return crash;
  }

  /**
   * @param {string} text
   * @param {Level} level
   */
  add(text, level) {
    const page = Math.floor(this.#count / PAGE_LINES) % PAGES;
    if (this.#count % PAGE_LINES === 0) this.#pages[page] = [];
    this.#pages[page].push([this.#count++, Date.now() - this.#startedAt, level, text.slice(0, LONGEST_LINE)]);
    this.#unwritten.add(page);
    if (this.#burst++ === 0) queueMicrotask(this.#endBurst);
    if (this.#burst <= BURST || level === "error") this.#write();
  }

  /** Removes the record, as a proper close does. */
  close() {
    this.#isOpen = false;
    this.#shelf.removeFrom(this.#run);
  }

  /** Gives up the room of every run's record, for a save that needs it. */
  giveWay() {
    this.#isOpen = false;
    this.#shelf.removeFrom("run/");
  }

  #reopen() {
    this.#isOpen = true;
    this.#pages.forEach((_, page) => this.#unwritten.add(page));
    this.#write();
  }

  #endBurst = () => {
    this.#burst = 0;
    this.#write();
  };

  #write() {
    if (!this.#isOpen) return;
    for (const page of this.#unwritten) this.#shelf.set(this.#run + page, JSON.stringify(this.#pages[page]));
    this.#unwritten.clear();
  }

  /**
   * @param {string} run
   * @returns {Crash | null}
   */
  #read(run) {
    try {
      /** @type {Line[]} */
      const all = this.#shelf.keysFrom(run).flatMap((key) => JSON.parse(this.#shelf.get(key) ?? "[]"));
      const last = all.sort((a, b) => a[0] - b[0]).slice(-KEPT_LINES);
      const lines = last.map(([, at, level, text]) => ({ at, level, text }));
      return lines.length > 0 ? { startedAt: parseInt(run.slice("run/".length)), lines } : null;
    } catch {
      return null;
    }
  }
}
