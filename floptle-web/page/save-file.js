// Hands the person a file, or takes one from them. A browser allows either only after a click or a key.

const LARGEST_FILE = 128 << 20;
/** How long a download has to begin. */
const DOWNLOAD_MS = 60_000;

/**
 * @param {string} name
 * @param {string} text
 */
export function downloadText(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/** @returns {Promise<string>} */
export async function chooseText() {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  // Safari forgets an input that is not in the page.
  document.body.append(input);
  await new Promise((resolve) => {
    input.onchange = input.oncancel = resolve;
    input.click();
  });
  input.remove();
  const file = input.files?.[0];
  if (!file) throw new Error("no file was chosen");
  if (file.size > LARGEST_FILE) throw new Error("a save file can be at most 128 MiB");
  return file.text();
}
