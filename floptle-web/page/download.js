import { failure } from "./failure.js";

/** @typedef {{ url: URL, size: number }} Download */
/** @typedef {(bytes: number) => void} Received */

/** @param {Download} file */
export function nameOf(file) {
  return file.url.pathname.slice(file.url.pathname.lastIndexOf("/") + 1);
}

/**
 * Fetches a file whole, into one buffer of its known size, so that it is never held twice.
 * @param {Download} file
 * @param {Received} received
 */
export function fetchBytes(file, received) {
  return naming(file, async () => {
    const bytes = new Uint8Array(file.size);
    let filled = 0;
    /** @param {Uint8Array} chunk */
    const write = (chunk) => {
      bytes.set(chunk, filled);
      filled += chunk.length;
    };
    await (await open(file, received)).pipeTo(new WritableStream({ write }));
    return bytes;
  });
}

/**
 * Compiles a module as it arrives, whatever content type the host gave it.
 * @param {Download} file
 * @param {Received} received
 */
export function fetchModule(file, received) {
  return naming(file, async () => {
    const headers = { "content-type": "application/wasm" };
    return WebAssembly.compileStreaming(new Response(await open(file, received), { headers }));
  });
}

/**
 * Fetches a text file from the page's own host, and from no other.
 * @param {URL} url
 */
export function fetchText(url) {
  return naming({ url, size: 0 }, async () => {
    const response = await fetch(url, { mode: "same-origin" });
    if (!response.ok) throw new Error(`the host answered ${response.status}`);
    return response.text();
  });
}

/**
 * A stream of exactly the file's size, or an error.
 * @param {Download} file
 * @param {Received} received
 */
async function open(file, received) {
  const response = await fetch(file.url);
  if (!response.ok || !response.body) {
    throw new Error(`the host answered ${response.status}; upload every file of the export`);
  }
  let count = 0;
  const wrongSize = () => new Error(`it should be ${file.size} bytes long; upload it again`);
  /** @type {Transformer<Uint8Array, Uint8Array>} */
  const counter = {
    transform(chunk, next) {
      count += chunk.length;
      if (count > file.size) throw wrongSize();
      received(chunk.length);
      next.enqueue(chunk);
    },
    flush() {
      if (count < file.size) throw wrongSize();
    },
  };
  return response.body.pipeThrough(new TransformStream(counter));
}

/**
 * @template T
 * @param {Download} file
 * @param {() => Promise<T>} work
 */
async function naming(file, work) {
  try {
    return await work();
  } catch (error) {
    const cause = error instanceof Error ? error.message : error;
    throw failure("no-scene", `${nameOf(file)} could not be loaded: ${cause}`);
  }
}
