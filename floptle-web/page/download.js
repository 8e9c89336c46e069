// A site's files, from the host that serves them.
import { failure, messageOf } from "./failure.js";

/** @import { Download, Received, Site, Source } from "./site.js" */

/** The wait before each new attempt. */
const RETRY_MS = [250, 500, 1000, 2000, 4000];
/** A connection that brings nothing for this long counts as dropped. */
const STALL_MS = 30_000;
/** Fewer than a browser opens to one host, so that none stalls in the browser's own queue. */
const AT_ONCE = 4;

/** The host sent something, and it was the wrong thing. */
class WrongFile extends Error {}
class Cancelled extends Error {}

/** @implements {Source} */
export class HostedSource {
  #base;
  #started = 0;
  #cancelled = new AbortController();
  /** @type {Promise<unknown>[]} */
  #lanes = [];

  /**
   * @param {Site} site
   * @param {string} base The address of the site's page.
   */
  constructor(site, base) {
    this.site = site;
    this.#base = base;
  }

  cancel() {
    this.#cancelled.abort();
  }

  /** @param {string} name */
  addressOf(name) {
    return new URL(`${this.site.folder}/${name}`, this.#base).href;
  }

  worker() {
    return new Worker(this.addressOf("worker.js"));
  }

  glue() {
    // A failed import is remembered by its address, so each attempt takes another.
    const load = (/** @type {number} */ attempt) =>
      import(this.addressOf(attempt ? `player.js?${attempt}` : "player.js"));
    return persist("player.js", load).then((module) => module.default);
  }

  /**
   * Compiles the program as it arrives, whatever content type the host gave it.
   * @param {Received} received
   */
  module(received) {
    const file = { name: `${this.site.folder}/player.wasm`, size: this.site.wasmSize };
    const headers = { "content-type": "application/wasm" };
    return this.#fetch(file, received, (stream) =>
      WebAssembly.compileStreaming(new Response(stream, { headers })),
    );
  }

  /**
   * Fetches a file whole, into one buffer of its known size.
   * @param {Download} file
   * @param {Received} received
   */
  bytes(file, received) {
    const fetchIt = () =>
      this.#fetch(file, received, async (stream) => {
        const bytes = new Uint8Array(file.size);
        let filled = 0;
        /** @param {Uint8Array} chunk */
        const write = (chunk) => {
          bytes.set(chunk, filled);
          filled += chunk.length;
        };
        await stream.pipeTo(new WritableStream({ write }));
        await checkHash(file, bytes);
        return bytes;
      });
    const lane = this.#started++ % AT_ONCE;
    const done = Promise.resolve(this.#lanes[lane]).then(fetchIt);
    // The lane keeps its turn, and not the bytes.
    this.#lanes[lane] = Promise.allSettled([done]).then(() => {});
    return done;
  }

  /**
   * @template T
   * @param {Download} file
   * @param {Received} received
   * @param {(stream: ReadableStream<Uint8Array>) => Promise<T>} read
   */
  #fetch(file, received, read) {
    let furthest = 0;
    const cancelled = this.#cancelled.signal;
    return persist(file.name, async (attempt) => {
      if (cancelled.aborted) throw new Cancelled("the game has stopped");
      const stall = new AbortController();
      const watch = () => setTimeout(() => stall.abort(), STALL_MS);
      let [timer, count] = [watch(), 0];
      /** @type {WrongFile | undefined} */
      let fault;
      const wrongSize = () => (fault = new WrongFile(`it should be ${file.size} bytes long`));
      /** @type {Transformer<Uint8Array, Uint8Array>} */
      const counter = {
        transform(chunk, next) {
          clearTimeout(timer);
          [timer, count] = [watch(), count + chunk.length];
          if (count > file.size) throw wrongSize();
          received(Math.max(count - furthest, 0));
          furthest = Math.max(count, furthest);
          next.enqueue(chunk);
        },
        flush() {
          if (count < file.size) throw wrongSize();
        },
      };
      try {
        const cache = attempt ? "reload" : "default";
        const body = await bodyOf(new URL(file.name, this.#base), { cache, signal: AbortSignal.any([stall.signal, cancelled]) });
        return await read(body.pipeThrough(new TransformStream(counter)));
      } catch (error) {
        const isRefused = error instanceof WebAssembly.CompileError;
        throw fault ?? (isRefused ? new WrongFile(`it is damaged (${error.message})`) : error);
      } finally {
        clearTimeout(timer);
      }
    });
  }
}

/**
 * Fetches a text file from the page's own host, and from no other.
 * @param {string} name
 */
export function fetchText(name) {
  const url = new URL(name, document.baseURI);
  return persist(name, async () => new Response(await bodyOf(url, { mode: "same-origin" })).text());
}

/**
 * @param {URL} url
 * @param {RequestInit} options
 */
async function bodyOf(url, options) {
  if (url.protocol === "file:" && !globalThis.document) {
    const module = "node:fs/promises";
    return new Blob([await (await import(module)).readFile(url)]).stream();
  }
  const { ok, status, body } = await fetch(url, options);
  if (ok && body) return body;
  const mayPass = status >= 500 || status === 408 || status === 429;
  throw new (mayPass ? Error : WrongFile)(`the host answered ${status}`);
}

/**
 * @param {Download} file
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
async function checkHash(file, bytes) {
  const named = /([0-9a-f]{16})\.\w+$/.exec(file.name)?.[1];
  if (!named) return;
  const real = new DataView(await crypto.subtle.digest("SHA-256", bytes)).getBigUint64(0);
  if (real !== BigInt(`0x${named}`)) throw new WrongFile("it is damaged, or from another export");
}

/**
 * Tries until the connection holds. A wrong file gets one more try, since a cache may be to blame.
 * @template T
 * @param {string} name
 * @param {(attempt: number) => Promise<T>} work
 */
async function persist(name, work) {
  for (let attempt = 0, wrongs = 0; ; attempt++) {
    try {
      return await work(attempt);
    } catch (error) {
      if (error instanceof RangeError || error instanceof Cancelled) throw error;
      const isWrong = error instanceof WrongFile;
      if ((isWrong && wrongs++ > 0) || attempt === RETRY_MS.length) {
        const cure = isWrong ? "upload every file of the export again" : "check the connection";
        throw failure("no-scene", `${name} could not be loaded: ${messageOf(error)}; ${cure}`);
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS[attempt]));
    }
  }
}
