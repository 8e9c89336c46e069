// One program's records in IndexedDB.

/**
 * A value, or `null` for one that was removed, and when it was written.
 * @typedef {{ bytes: Uint8Array | null, at: number }} Entry
 */

const TABLE = "values";

export class Database {
  #name;
  /** @type {IDBDatabase | undefined} */
  #connection;

  /** @param {string} name */
  constructor(name) {
    this.#name = name;
  }

  /** @returns {Promise<Map<string, Entry>>} */
  async readAll() {
    const transaction = (await this.#connect()).transaction(TABLE);
    const [keys, entries] = [transaction.objectStore(TABLE).getAllKeys(), transaction.objectStore(TABLE).getAll()];
    await completionOf(transaction);
    return new Map(keys.result.map((key, at) => [String(key), entries.result[at]]));
  }

  /**
   * Writes all of these or none. With no entry, a key's record is deleted.
   * @param {Map<string, Entry | undefined>} changes
   */
  async write(changes) {
    // With a connection nothing is awaited first, so that a page that is closing still gets this far.
    const transaction = (this.#connection ?? (await this.#connect())).transaction(TABLE, "readwrite");
    const table = transaction.objectStore(TABLE);
    for (const [key, entry] of changes) {
      if (entry) table.put(entry, key);
      else table.delete(key);
    }
    transaction.commit();
    await completionOf(transaction);
  }

  /** Writes that are under way still end. A later one connects again. */
  close() {
    this.#connection?.close();
    this.#connection = undefined;
  }

  /** @returns {Promise<IDBDatabase>} */
  #connect() {
    return new Promise((resolve, reject) => {
      const request = indexedDB.open(this.#name, 1);
      request.onupgradeneeded = () => request.result.createObjectStore(TABLE);
      request.onerror = () => reject(request.error);
      request.onsuccess = () => {
        this.close();
        request.result.onversionchange = request.result.onclose = () => this.close();
        resolve((this.#connection = request.result));
      };
    });
  }
}

/** @param {IDBTransaction} transaction */
function completionOf(transaction) {
  return new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error ?? new Error("the write was given up"));
  });
}
