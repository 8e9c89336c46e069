// The page's entry: downloads the program and its data, starts it, and keeps `window.floptle`.
import { sizeOf } from "./canvas.js";
import { fetchBytes, fetchModule, fetchText, nameOf } from "./download.js";
import { classify, failure, HEADINGS } from "./failure.js";
import { runFrames } from "./frames.js";
import { Gamepads } from "./gamepads.js";
import { forwardKeys } from "./keys.js";
import { Overlay } from "./overlay.js";
import { forwardPointers } from "./pointers.js";
import { Requests } from "./requests.js";

/** @import { Program, State } from "./frames.js" */

/**
 * What wasm-bindgen makes of the program.
 * @typedef {object} Glue
 * @property {(options: { module_or_path: WebAssembly.Module }) => Promise<unknown>} default
 * @property {(page: object) => Promise<Program>} start
 */

/** The part of the bar that the download fills. The program's own loading fills the rest. */
const DOWNLOAD_SHARE = 0.85;

const query = new URLSearchParams(location.search);
const overlay = new Overlay();
const ended = new AbortController();
const floptle = {
  /** @type {State | "failed"} */
  state: "loading",
  /** @type {import("./failure.js").Failure | null} */
  error: null,
  /** @type {() => string | null} */
  digest: () => null,
  /** @type {() => string | null} */
  recording: () => null,
};
Object.assign(window, { floptle });

/** @param {unknown} thrown */
function fail(thrown) {
  if (ended.signal.aborted) return;
  ended.abort();
  document.exitPointerLock?.();
  const error = classify(thrown);
  Object.assign(floptle, { state: "failed", error });
  console.error(error.message);
  overlay.showEnd({ heading: HEADINGS[error.code], detail: error.message, action: "Try again" });
}

/**
 * @param {Program} program
 * @param {State} state
 */
function reach(program, state) {
  if (ended.signal.aborted) return;
  if (state === "loading") {
    overlay.showProgress(DOWNLOAD_SHARE + (1 - DOWNLOAD_SHARE) * program.progress());
  } else if (state === "quit") {
    ended.abort();
    document.exitPointerLock?.();
    overlay.showEnd({ heading: "The game has ended.", detail: "", action: "Play again" });
  } else if (state !== floptle.state) {
    overlay.uncover();
  }
  floptle.state = state;
}

function stillTicks() {
  const text = query.get("still");
  if (text === null) return undefined;
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw failure("script-error", `?still=${text} is not a number of ticks, such as ?still=90`);
}

async function download() {
  const { wasmSize, data: dataUrl = "", dataSize } = document.body.dataset;
  const wasm = { url: new URL("player.wasm", import.meta.url), size: Number(wasmSize) };
  const data = { url: new URL(dataUrl, document.baseURI), size: Number(dataSize) };
  let count = 0;
  /** @param {number} bytes */
  const received = (bytes) => {
    count += bytes;
    overlay.showProgress((DOWNLOAD_SHARE * count) / (wasm.size + data.size));
  };
  /** @type {Promise<Glue>} */
  const loadingGlue = import(new URL("player.js", import.meta.url).href).catch((error) => {
    throw failure("no-scene", `player.js could not be loaded: ${error.message}`);
  });
  const [glue, module, bytes] = await Promise.all([
    loadingGlue,
    fetchModule(wasm, received),
    fetchBytes(data, received),
  ]);
  await glue.default({ module_or_path: module });
  return { glue, data: bytes, dataName: nameOf(data) };
}

async function boot() {
  if (!Reflect.get(navigator, "gpu")) {
    const cure = isSecureContext
      ? "Try a current Chrome, Edge, Firefox or Safari."
      : "Browsers offer it only to pages served over https or from localhost.";
    throw failure("no-webgpu", `navigator.gpu is missing. ${cure}`);
  }
  const still = stillTicks();
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  /** @param {string} message */
  const showError = (message) => {
    console.error(message);
    overlay.showError(message);
  };
  const showNotice = (/** @type {string} */ line) => overlay.showNotice(line);
  const addressOf = (/** @type {string} */ name) => new URL(name, import.meta.url).href;

  const replayFile = query.get("replay");
  const [{ glue, data, dataName }, replay] = await Promise.all([
    download(),
    replayFile ? fetchText(new URL(replayFile, document.baseURI)) : undefined,
  ]);
  const requests = new Requests(canvas);
  const settings = { still, replay, records: query.has("record") };
  const page = { canvas, data, dataName, showError, showNotice, addressOf, fail, ...settings };
  const program = await glue.start(Object.assign(requests, page, { size: () => sizeOf(canvas) }));
  floptle.digest = () => program.digest();
  floptle.recording = () => program.recording() ?? null;

  const gamepads = still === undefined ? new Gamepads(program) : undefined;
  if (still === undefined) {
    forwardKeys(program, ended.signal);
    forwardPointers(program, canvas, ended.signal);
  }
  /** @param {number} now */
  const prepare = (now) => {
    gamepads?.poll();
    return requests.allowsFrame(now);
  };
  const reached = (/** @type {State} */ state) => reach(program, state);
  runFrames(program, canvas, { prepare, reached, threw: fail }, ended.signal);
}

boot().catch(fail);
