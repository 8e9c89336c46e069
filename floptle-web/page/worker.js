// A worker for jobs. It answers each message with bytes, or with null if it can do no more.

/** @type {import("./site.js").Glue} */
let glue;
/** @type {Uint8Array} */
let shared;

/** @param {WebAssembly.Module} module */
async function instantiate(module) {
  const make = Reflect.get(self, "floptleGlue") ?? (await import(new URL("player.js", location.href).href)).default;
  glue = make();
  await glue({ module_or_path: module });
  glue.initCRuntime?.();
  return new Uint8Array();
}

onmessageerror = () => postMessage(null);
onmessage = async ({ data }) => {
  try {
    const result = data.module ? await instantiate(data.module) : glue.runJob((shared = data.shared ?? shared), data.order);
    postMessage(result, { transfer: [result.buffer] });
  } catch {
    postMessage(null);
  }
};

export {};
