// Runs a program's jobs on workers. Each has an instance of the program's module, and shares no memory.

/** @import { Glue, Source } from "./site.js" */

/**
 * @typedef {object} Job
 * @property {Uint8Array} shared What every job of the program is given.
 * @property {Uint8Array} order
 * @property {Uint8Array} [result] It is empty if the worker crashed.
 * @property {boolean} [isDropped]
 */

/** Each worker keeps the most memory that any of its jobs took. */
const MOST_WORKERS = 3;

export class Jobs {
  #source;
  #module;
  #glue;
  #signal;
  /** @type {Job[]} */
  #queue = [];
  /** @type {((job: Job) => Promise<Uint8Array>)[]} */
  #idle = [];
  /** How many more workers may be started. One core is left to the frames. */
  #room = Math.max(Math.min((globalThis.navigator?.hardwareConcurrency ?? 1) - 1, MOST_WORKERS), 1);

  /**
   * @param {Source} source
   * @param {WebAssembly.Module} module
   * @param {Glue} glue
   * @param {AbortSignal} signal
   */
  constructor(source, module, glue, signal) {
    this.#source = source;
    this.#module = module;
    this.#glue = glue;
    this.#signal = signal;
  }

  /**
   * @param {Uint8Array} shared
   * @param {Uint8Array} order
   */
  start(shared, order) {
    const job = { shared, order };
    this.#queue.push(job);
    if (this.#idle.length > 0 || this.#room > 0) this.#work();
    return job;
  }

  async #work() {
    let run = this.#idle.pop() ?? (await this.#hire());
    for (let job; (job = this.#queue.shift()) && !this.#signal.aborted; ) {
      if (job.isDropped) continue;
      job.result = await run(job);
      if (job.result.length === 0) run = (this.#room++, await this.#hire());
    }
    this.#idle.push(run);
  }

  /** Where a worker cannot start, as when the game is on another origin, jobs run between frames. */
  async #hire() {
    this.#room -= 1;
    try {
      const worker = this.#source.worker();
      this.#signal.addEventListener("abort", () => worker.terminate());
      /** @type {(message: unknown) => Promise<Uint8Array>} */
      const ask = (message) =>
        new Promise((resolve, reject) => {
          const fail = () => reject(worker.terminate());
          worker.onmessage = ({ data }) => (data ? resolve(data) : fail());
          worker.onerror = worker.onmessageerror = fail;
          worker.postMessage(message);
        });
      await ask({ module: this.#module });
      let isTold = false;
      return (/** @type {Job} */ { shared, order }) => {
        const message = isTold ? { order } : { shared, order };
        isTold = true;
        return ask(message).catch(() => new Uint8Array());
      };
    } catch {
      return async (/** @type {Job} */ { shared, order }) => {
        await new Promise((resolve) => setTimeout(resolve));
        return this.#glue.runJob(shared, order);
      };
    }
  }
}
