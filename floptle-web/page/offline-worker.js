// The service worker of a site that plays offline.
//
// Files that are named by their content come from the cache. The page comes from the host whenever
// that answers, so a new upload is played at once, and brings a new worker with it.

/** @type {{ id: string, version: string, lasting: string[], changing: string[] }} */
const plan = JSON.parse("PLAN");

/** @typedef {Event & { request: Request, waitUntil(work: Promise<unknown>): void, respondWith(response: Promise<Response>): void }} WorkerEvent */
/** @type {{ addEventListener(type: string, listener: (event: WorkerEvent) => void): void, skipWaiting(): Promise<void>, clients: { claim(): Promise<void> } }} */
const worker = Object(self);

/** How long the host has to answer before the kept page is used. */
const PATIENCE_MS = 4000;

const home = new URL(".", location.href).href;
const family = `floptle ${plan.id} ${home} `;
const cacheName = family + plan.version;
const [lasting, changing] = [plan.lasting, plan.changing].map((names) => names.map((name) => new URL(name, home).href));

async function install() {
  const cache = await caches.open(cacheName);
  for (const address of lasting) {
    const kept = await caches.match(address);
    await (kept ? cache.put(address, kept) : cache.add(address));
  }
  await cache.addAll(changing.map((address) => new Request(address, { cache: "no-cache" })));
  await worker.skipWaiting();
}

async function activate() {
  const older = (await caches.keys()).filter((name) => name.startsWith(family) && name !== cacheName);
  await Promise.all(older.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/**
 * @param {WorkerEvent} event
 * @param {string} address
 */
async function lastingFile(event, address) {
  const { request } = event;
  // The page asks like this when what it was given is wrong.
  if (request.cache !== "reload") return (await caches.match(address, { cacheName })) ?? fetch(request);
  const response = await fetch(request);
  const copy = response.ok && response.clone();
  // Storing waits for the last byte, and fails on a full disk.
  if (copy) event.waitUntil(caches.open(cacheName).then((cache) => cache.put(address, copy)));
  return response;
}

/** @param {string} address */
async function changingFile(address) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const fresh = await fetch(address, { cache: "no-cache", signal }).catch(() => undefined);
  const response = fresh?.ok ? fresh : ((await caches.match(address, { cacheName })) ?? fresh);
  // A page may not be given a response that was redirected, as some hosts do with index.html.
  return response ? new Response(response.body, response) : Response.error();
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const plain = event.request.url.replace(/[?#].*/, "");
  const address = plain === home ? `${home}index.html` : plain;
  if (lasting.includes(address)) event.respondWith(lastingFile(event, address));
  else if (changing.includes(address)) event.respondWith(changingFile(address));
});

export {};
