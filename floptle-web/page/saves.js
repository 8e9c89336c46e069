// A program's saved values, each kept twice.
//
// `localStorage` is written at once, but it is small, and any page of the origin may clear it.
// IndexedDB has room, but is written a moment later. Each copy carries the time of its write, and
// the later one counts.
import { Database } from "./database.js";

/** @import { Entry } from "./database.js" */

/** No browser's `localStorage` takes more, so a larger value is not tried there. */
const LOCAL_QUOTA = 5 << 20;
/** The crash record gives way only to a value that its room could hold. */
const RECORD_ROOM = 64 << 10;
/** Past this many writes under way, changes wait, and only each key's last is written. */
const MOST_WRITES = 2;
/** How many changes one write takes while the game plays, so that a burst is spread over frames. */
const BATCH = 100;
/** Some browsers never answer a request to open a database. */
const OPEN_MS = 15_000;
const WARNING_MS = 12_000;

const NOT_KEPT = "This browser's storage is full or turned off, so progress is not being saved.";
const SHORT_LIVED = "this browser erases an embedded game's storage when it closes";

/** Whether what is stored here goes when the browser or the tab closes. */
function isShortLived() {
  const siteOf = (/** @type {string} */ origin) => origin.replace(/^.*\/|:\d+$/g, "").split(".").slice(-2).join(".");
  const isWebKit = /AppleWebKit/.test(navigator.userAgent) && !/Chrome|Android/.test(navigator.userAgent);
  const isGuest = [...(location.ancestorOrigins ?? [])].some((origin) => siteOf(origin) !== siteOf(location.origin));
  return Boolean(Reflect.get(window, "credentialless")) || (isWebKit && isGuest);
}

export class Saves {
  #valuePrefix;
  #timePrefix;
  #database;
  #game;
  /** @type {Map<string, Entry>} What the database holds, or is about to. */
  #entries = new Map();
  /** @type {Map<string, Entry | undefined>} */
  #unwritten = new Map();
  /** @type {Set<Promise<void>>} */
  #writes = new Set();
  /** @type {Set<string>} The keys whose values are nowhere but on their way to the database. */
  #exposed = new Set();
  /** Why the database takes nothing, while it does not. */
  #failure = "its database is not open";
  /** How many more bytes the browser has said that it will take. */
  #room = Infinity;
  #isOpen = false;
  #isFlushDue = false;
  #hasSaved = false;
  #hasMadeRoom = false;
  #isShortLived = false;
  #notice = "";

  /**
   * @param {string} id
   * @param {{ makeRoom(): void, showNotice(line: string): void }} game
   */
  constructor(id, game) {
    const name = encodeURIComponent(id);
    this.#valuePrefix = `floptle/${name}/`;
    this.#timePrefix = `floptle-time/${name}/`;
    this.#database = new Database(`floptle/${name}`);
    this.#game = game;
  }

  /** Removes the refresh token that the first release kept where other pages could read it. */
  forgetSignIn() {
    this.#dropLocal("sign-in");
  }

  /**
   * Reads the database, and brings each copy up to date with the other.
   * @param {AbortSignal} signal
   */
  async open(signal) {
    this.#isShortLived = isShortLived();
    addEventListener("pagehide", () => this.#flush(), { signal });
    document.addEventListener("visibilitychange", () => this.#flush(), { signal });
    signal.addEventListener("abort", () => this.settle().then(() => this.#database.close()));
    try {
      const late = new Promise((_, reject) => setTimeout(reject, OPEN_MS, new Error("its database did not open")));
      this.#entries = await Promise.race([this.#database.readAll(), late]);
    } catch (error) {
      this.#failure = String(error);
      return;
    }
    [this.#isOpen, this.#failure] = [true, ""];
    for (const key of new Set([...this.#entries.keys(), ...this.#localKeys()])) this.#reconcile(key);
    await Promise.all([this.settle(), this.#measureRoom()]);
    if (signal.aborted) this.#database.close();
  }

  keys() {
    const all = new Set([...this.#entries.keys(), ...this.#localKeys()]);
    return [...all].filter((key) => this.get(key));
  }

  /** @param {string} key */
  get(key) {
    return this.#latest(key)?.bytes;
  }

  /**
   * Keeps a value, or removes it. Gives the reason if that will not last.
   * @param {string} key
   * @param {Uint8Array | undefined} value
   */
  set(key, value) {
    const [known, localTime] = [this.#entries.get(key), Math.abs(this.#localTime(key))];
    // Later than both copies, even if the clock has been put back.
    const at = Math.max(Date.now(), (known?.at ?? 0) + 1, localTime + 1);
    const entry = { bytes: value ?? null, at };
    const size = value?.length ?? 0;
    // A local copy that already counts over the database's needs no new time until that is written.
    const needsTime = !value || !this.#isOpen || (localTime > 0 && localTime < (known?.at ?? 0));
    let refusal = this.#writeLocal(key, entry, needsTime);
    if (refusal && size < RECORD_ROOM && !this.#hasMadeRoom) {
      this.#hasMadeRoom = true;
      this.#game.makeRoom();
      refusal = this.#writeLocal(key, entry, needsTime);
    }
    const growth = size - (known?.bytes?.length ?? 0);
    const failure = this.#failure || (growth > this.#room ? "QuotaExceededError: there is no room" : "");
    if (refusal && failure) {
      // It may work again by the next write.
      if (this.#isOpen) this.#measureRoom().then(() => this.#flush());
      this.#say(NOT_KEPT);
      return `${refusal}; ${failure}`;
    }
    if (refusal) this.#exposed.add(key);
    else this.#exposed.delete(key);
    // A copy with no time would outrank the new value.
    if (refusal && !localTime) this.#dropLocal(key);
    this.#room -= growth;
    this.#queue(key, entry);
    if (this.#notice === NOT_KEPT) this.#say("");
    if (value && !this.#hasSaved) this.#savedFirst();
    return this.#isShortLived ? SHORT_LIVED : undefined;
  }

  /** Whether closing the page now could lose a value. */
  get isExposed() {
    return this.#exposed.size > 0 && !this.#failure;
  }

  /** Ends once every change has been written, or refused. */
  async settle() {
    this.#flush();
    await Promise.all(this.#writes);
  }

  #savedFirst() {
    this.#hasSaved = true;
    // Only now, since Firefox asks the person.
    navigator.storage?.persist?.().catch(() => {});
    if (!this.#isShortLived) return;
    this.#say(`Progress will be lost: ${SHORT_LIVED}.`);
    setTimeout(() => this.#notice === NOT_KEPT || this.#say(""), WARNING_MS);
  }

  /** @param {string} line */
  #say(line) {
    if (line !== this.#notice) this.#game.showNotice((this.#notice = line));
  }

  /** @param {string} key */
  #latest(key) {
    const [local, kept] = [this.#readLocal(key), this.#entries.get(key)];
    // The first release gave its values no time, and wrote only to `localStorage`.
    return local && (!kept || !local.at || local.at >= kept.at) ? local : kept;
  }

  /** @param {string} key */
  #reconcile(key) {
    const [latest, kept] = [this.#latest(key), this.#entries.get(key)];
    const { bytes = null, at = 0 } = latest ?? {};
    if (!bytes) {
      // A removal is remembered until neither copy has the value.
      if (latest === kept) this.#dropLocal(key);
      this.#queue(key, latest === kept ? undefined : latest);
    } else if (latest === kept) {
      if (this.#writeLocal(key, { bytes, at }, true)) this.#dropLocal(key);
    } else if (kept?.bytes?.length !== bytes.length || !kept.bytes.every((byte, index) => byte === bytes[index])) {
      this.#queue(key, latest);
    }
  }

  /**
   * @param {string} key
   * @param {Entry | undefined} entry
   */
  #queue(key, entry) {
    if (entry) this.#entries.set(key, entry);
    else this.#entries.delete(key);
    if (!this.#isOpen) return;
    this.#unwritten.set(key, entry);
    if (this.#isFlushDue) return;
    this.#isFlushDue = true;
    // After the frame, so that a key that it changes twice is written once.
    queueMicrotask(() => {
      this.#isFlushDue = false;
      if (this.#writes.size < MOST_WRITES) this.#flush(BATCH);
    });
  }

  /** A value that is nowhere else never waits for a later batch. */
  #flush(most = Infinity) {
    /** @type {Map<string, Entry | undefined>} */
    const changes = new Map();
    for (const [key, entry] of this.#unwritten) {
      const isLocal = !this.#exposed.has(key);
      if (isLocal && changes.size >= most) continue;
      if (isLocal && entry?.bytes && Math.abs(this.#localTime(key)) < entry.at) this.#writeTime(key, entry.at);
      changes.set(key, entry);
      this.#unwritten.delete(key);
    }
    if (changes.size === 0) return;
    const write = this.#write(changes).then(() => {
      this.#writes.delete(write);
      if (!this.#failure) this.#flush(BATCH);
    });
    this.#writes.add(write);
  }

  /** @param {Map<string, Entry | undefined>} changes */
  async #write(changes) {
    const isCurrent = (/** @type {string} */ key) => this.#entries.get(key) === changes.get(key);
    try {
      await this.#database.write(changes);
    } catch (error) {
      this.#failure = String(error);
      for (const [key, entry] of changes) if (isCurrent(key)) this.#unwritten.set(key, entry);
      if (this.#exposed.size > 0) this.#say(NOT_KEPT);
      return;
    }
    this.#failure = "";
    for (const [key, entry] of changes) {
      if (!entry || !isCurrent(key)) continue;
      const wasExposed = this.#exposed.delete(key);
      // An older value, or the mark of a removal, now only takes room from the neighbours.
      if ((wasExposed || !entry.bytes) && Math.abs(this.#localTime(key)) <= entry.at) this.#dropLocal(key);
    }
  }

  async #measureRoom() {
    const estimate = await navigator.storage?.estimate?.().catch(() => {});
    this.#room = (estimate?.quota ?? Infinity) - (estimate?.usage ?? 0);
  }

  #localKeys() {
    try {
      const items = Object.keys(localStorage);
      const under = (/** @type {string} */ prefix) => items.filter((item) => item.startsWith(prefix)).map((item) => item.slice(prefix.length));
      return [...under(this.#valuePrefix), ...under(this.#timePrefix)];
    } catch {
      return [];
    }
  }

  /**
   * When the local copy was written: negative for a removal, and 0 if that is not known.
   * @param {string} key
   */
  #localTime(key) {
    try {
      return Number(localStorage.getItem(this.#timePrefix + key)) || 0;
    } catch {
      return 0;
    }
  }

  /**
   * @param {string} key
   * @returns {Entry | undefined}
   */
  #readLocal(key) {
    try {
      const [text, time] = [localStorage.getItem(this.#valuePrefix + key), this.#localTime(key)];
      if (text === null) return time < 0 ? { bytes: null, at: -time } : undefined;
      return { bytes: new Uint8Array(text.length).map((_, at) => text.charCodeAt(at)), at: Math.abs(time) };
    } catch {
      // Even asking for the storage throws where the person has turned it off.
      return undefined;
    }
  }

  /**
   * Gives the reason if the earlier copy is still there.
   * @param {string} key
   * @param {Entry} entry
   * @param {boolean} needsTime
   */
  #writeLocal(key, { bytes, at }, needsTime) {
    if (bytes && bytes.length > LOCAL_QUOTA) return "QuotaExceededError: it is over 5 MiB";
    try {
      let text = "";
      for (let start = 0; bytes && start < bytes.length; start += 8192) {
        text += Reflect.apply(String.fromCharCode, null, bytes.subarray(start, start + 8192));
      }
      if (bytes) localStorage.setItem(this.#valuePrefix + key, text);
      else localStorage.removeItem(this.#valuePrefix + key);
    } catch (error) {
      return String(error);
    }
    const refusal = needsTime ? this.#writeTime(key, bytes ? at : -at) : "";
    // A value needs no time, but without its mark a removal would be undone by the database.
    return !bytes && this.#entries.get(key)?.bytes ? refusal : "";
  }

  /**
   * Gives the reason if the local copy is left with no time.
   * @param {string} key
   * @param {number} time
   */
  #writeTime(key, time) {
    try {
      localStorage.setItem(this.#timePrefix + key, String(time));
      return "";
    } catch (error) {
      if (this.#localTime(key)) localStorage.removeItem(this.#timePrefix + key);
      return String(error);
    }
  }

  /** @param {string} key */
  #dropLocal(key) {
    try {
      for (const prefix of [this.#valuePrefix, this.#timePrefix]) localStorage.removeItem(prefix + key);
    } catch {
      // Then it holds nothing.
    }
  }
}
