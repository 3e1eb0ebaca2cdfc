// Dir, which reads a directory a few entries at a time: https://nodejs.org/api/fs.html#class-fsdir

import { codedError } from "joke:errors";
import * as system from "joke:files";
import { builtin } from "joke:host";
import { missingArguments } from "../support/errors.js";
import { Queue } from "../support/queue.js";
import { MAX_UINT32, requireFunction, requireInteger } from "../support/validate.js";
import { booleanOption, childPath, toOptions, toPath } from "./arguments.js";
import { drive, promised, reshaped, step } from "./forms.js";
import { Dirent } from "./stats.js";

/** @import { Callback, Done, Steps } from "./forms.js" */

/** @param {Done} done @param {any} path @param {unknown} [given] */
export function opendir(done, path, given) {
  path = toPath(path);
  const options = toOptions(given);
  const { bufferSize = 32 } = options;
  requireInteger(bufferSize, "options.bufferSize", 1, MAX_UINT32);
  const settings = {
    bufferSize,
    encoding: options.encoding || "utf8",
    recursive: booleanOption(options, "recursive"),
  };
  return reshaped(done, (listing) => new Dir(listing, path, settings), system.opendir, path);
}

export class Dir {
  #listing;
  #path;
  #settings;
  /** The directory that the listing is of. */
  #folder;
  /** @type {Queue<Dirent>} */
  #entries = new Queue();
  /** @type {Queue<any>} */
  #laterFolders = new Queue();
  /** Calls that have not finished, of which the first is running. @type {Queue<() => void>} */
  #calls = new Queue();
  #isClosed = false;

  /** @param {unknown} listing @param {any} path @param {{ bufferSize: number, encoding: string, recursive: boolean }} settings */
  constructor(listing, path, settings) {
    if (listing === undefined) throw missingArguments("handle");
    this.#listing = listing;
    this.#path = this.#folder = path;
    this.#settings = settings;
  }

  get path() {
    return this.#path;
  }

  #requireOpen() {
    if (this.#isClosed) throw codedError("ERR_DIR_CLOSED", "Directory handle was closed");
  }

  /** @returns {Steps} */
  *#read() {
    this.#requireOpen();
    const { bufferSize, encoding, recursive } = this.#settings;
    while (this.#entries.size === 0) {
      const [names, kinds] = yield step(system.readEntries, this.#listing, "buffer", bufferSize);
      for (let index = 0; index < names.length; index++) {
        const name = encoding === "buffer" ? names[index] : names[index].toString(encoding);
        const entry = new Dirent(name, kinds[index], this.#folder);
        this.#entries.push(entry);
        if (recursive && entry.isDirectory()) {
          const isPlain = encoding === "utf8" && typeof this.#folder === "string";
          this.#laterFolders.push(
            isPlain
              ? builtin("path").join(this.#folder, name)
              : childPath(this.#folder, names[index]),
          );
        }
      }
      if (names.length > 0) break;
      if (this.#laterFolders.size === 0) return null;
      system.closedir(this.#listing);
      this.#folder = this.#laterFolders.shift();
      this.#listing = yield step(system.opendir, this.#folder);
    }
    return this.#entries.shift();
  }

  /** @returns {Steps} */
  *#close() {
    this.#requireOpen();
    this.#isClosed = true;
    yield (done) => (system.closedir(this.#listing), done && queueMicrotask(() => done(null)));
  }

  /** @param {Steps} steps */
  #now(steps) {
    this.#requireOpen();
    if (this.#calls.size > 0) {
      const message =
        "Cannot do synchronous work on directory handle with concurrent asynchronous operations";
      throw codedError("ERR_DIR_CONCURRENT_OPERATION", message);
    }
    return drive(undefined, steps);
  }

  /** @param {Steps} steps @param {Callback} [callback] @returns {any} */
  #inTurn(steps, callback) {
    if (callback === undefined) return promised((done) => this.#inTurn(steps, done));
    requireFunction(callback, "callback");
    const start = () =>
      drive((error, value) => {
        this.#calls.shift();
        this.#calls.peek()?.();
        callback(error, value);
      }, steps);
    this.#calls.push(start);
    return this.#calls.size === 1 ? void start() : undefined;
  }

  /** @param {Callback} [callback] */
  read(callback) {
    return this.#inTurn(this.#read(), callback);
  }

  readSync() {
    return this.#now(this.#read());
  }

  /** @param {Callback} [callback] */
  close(callback) {
    return this.#inTurn(this.#close(), callback);
  }

  closeSync() {
    this.#now(this.#close());
  }

  async *entries() {
    try {
      for (let entry = await this.read(); entry !== null; entry = await this.read()) yield entry;
    } finally {
      await this[Symbol.asyncDispose]();
    }
  }

  [Symbol.asyncIterator]() {
    return this.entries();
  }

  [Symbol.dispose]() {
    if (!this.#isClosed) this.closeSync();
  }

  async [Symbol.asyncDispose]() {
    if (!this.#isClosed) await this.close();
  }
}
