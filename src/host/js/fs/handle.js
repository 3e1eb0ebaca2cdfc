// FileHandle: https://nodejs.org/api/fs.html#class-filehandle

import { codedError } from "joke:errors";
import * as system from "joke:files";
import { builtin, load } from "joke:host";
import { isArrayBufferView } from "joke:types";
import { EventEmitter } from "../events/emitter.js";
import { abortError } from "../support/errors.js";
import { requireObject } from "../support/validate.js";
import { booleanOption, toData, toOptions, wantsFlush } from "./arguments.js";
import * as contents from "./contents.js";
import * as entries from "./entries.js";
import { promised } from "./forms.js";

const WEB_CHUNK_SIZE = 16384;

/** Whether data comes in pieces. @param {any} data */
export function isChunks(data) {
  if (typeof data !== "object" || data === null || isArrayBufferView(data)) return false;
  return typeof (data[Symbol.asyncIterator] ?? data[Symbol.iterator]) === "function";
}

/** Closes the files of handles that a script has lost. */
const lost = new FinalizationRegistry((/** @type {number} */ fd) => system.release(fd));

export class FileHandle extends EventEmitter {
  #fd;
  /** @type {Set<Promise<unknown>>} */
  #pending = new Set();
  /** @type {Promise<void> | undefined} */
  #closing;
  #hasWebStream = false;

  /** @param {number} fd */
  constructor(fd) {
    super();
    this.#fd = fd;
    lost.register(this, fd, this);
  }

  get fd() {
    return this.#fd;
  }

  /** @param {string} syscall @param {(fd: number) => Promise<any>} work */
  async #use(syscall, work) {
    if (this.#fd === -1) throw Object.assign(new Error("file closed"), { code: "EBADF", syscall });
    const promise = work(this.#fd);
    this.#pending.add(promise);
    try {
      return await promise;
    } finally {
      this.#pending.delete(promise);
    }
  }

  /** @param {import("./forms.js").Operation} operation @param {any[]} values */
  #do(operation, ...values) {
    return this.#use(operation.name, (fd) => promised(operation, fd, ...values));
  }

  /** @param {import("./forms.js").Operation} operation @param {string} countKey @param {string} dataKey @param {any[]} values */
  #transfer(operation, countKey, dataKey, values) {
    /** @param {number} fd */
    const work = (fd) =>
      new Promise((resolve, reject) => {
        /** @type {import("./forms.js").Callback} */
        const finish = (error, count, data) =>
          error ? reject(error) : resolve({ __proto__: null, [countKey]: count, [dataKey]: data });
        operation(finish, fd, ...values);
      });
    return this.#use(operation.name, work);
  }

  /** @param {any[]} values */
  read(...values) {
    while (values.length > 0 && values.at(-1) === undefined) values.pop();
    if (values.length === 2 && typeof values[1] === "number") values.push(undefined);
    return this.#transfer(contents.read, "bytesRead", "buffer", values);
  }

  /** @param {any[]} values */
  readv(...values) {
    return this.#transfer(contents.readv, "bytesRead", "buffers", values);
  }

  /** @param {any[]} values */
  write(...values) {
    return this.#transfer(contents.write, "bytesWritten", "buffer", values);
  }

  /** @param {any[]} values */
  writev(...values) {
    return this.#transfer(contents.writev, "bytesWritten", "buffers", values);
  }

  /** @param {unknown} [options] */
  readFile(options) {
    return this.#do(contents.readFile, options);
  }

  /** @param {any} data @param {unknown} [given] */
  writeFile(data, given) {
    if (!isChunks(data)) return this.#do(contents.writeFile, data, given);
    return this.#use("writeFile", async (fd) => {
      const options = toOptions(given);
      const { encoding, signal } = options;
      for await (const chunk of data) {
        const bytes = toData(
          typeof chunk === "object" && !isArrayBufferView(chunk) ? Buffer.from(chunk) : chunk,
          encoding,
        );
        await promised(contents.writeFile, fd, bytes, { signal });
      }
      if (signal?.aborted) throw abortError(signal);
      if (wantsFlush(options)) await promised(entries.fsync, fd);
    });
  }

  /** The file's own flags say where this writes. @param {unknown} data @param {unknown} [options] */
  appendFile(data, options) {
    return this.writeFile(data, options);
  }

  /** @param {unknown} [options] */
  stat(options) {
    return this.#do(entries.fstat, options);
  }

  /** @param {unknown} mode */
  chmod(mode) {
    return this.#do(entries.fchmod, mode);
  }

  /** @param {unknown} uid @param {unknown} gid */
  chown(uid, gid) {
    return this.#do(entries.fchown, uid, gid);
  }

  /** @param {unknown} atime @param {unknown} mtime */
  utimes(atime, mtime) {
    return this.#do(entries.futimes, atime, mtime);
  }

  /** @param {unknown} [length] */
  truncate(length) {
    return this.#do(entries.ftruncate, length);
  }

  sync() {
    return this.#do(entries.fsync);
  }

  datasync() {
    return this.#do(entries.fdatasync);
  }

  /** @param {object} [options] */
  createReadStream(options) {
    return new (load("fs/streams.js").ReadStream)(undefined, { ...options, fd: this });
  }

  /** @param {object} [options] */
  createWriteStream(options) {
    return new (load("fs/streams.js").WriteStream)(undefined, { ...options, fd: this });
  }

  /** @param {object} [options] */
  readLines(options) {
    return builtin("readline").createInterface({
      input: this.createReadStream(options),
      crlfDelay: Infinity,
    });
  }

  readableWebStream(options = {}) {
    if (this.#fd === -1)
      throw codedError("ERR_INVALID_STATE", "Invalid state: The FileHandle is closed");
    if (this.#hasWebStream)
      throw codedError("ERR_INVALID_STATE", "Invalid state: The FileHandle is locked");
    requireObject(options, "options");
    const autoClose = booleanOption(options, "autoClose");
    this.#hasWebStream = true;
    const finish = async () => void (autoClose && (await this.close()));
    return new ReadableStream({
      type: "bytes",
      autoAllocateChunkSize: WEB_CHUNK_SIZE,
      pull: async (controller) => {
        const request = controller.byobRequest;
        const { bytesRead } = this.#fd === -1 ? { bytesRead: 0 } : await this.read(request.view);
        if (bytesRead === 0) {
          await finish();
          controller.close();
        }
        request.respond(bytesRead);
      },
      cancel: finish,
    });
  }

  /** Waits for what has been begun. A field, since callers pass it on alone. */
  close = () => {
    if (this.#closing === undefined) {
      const fd = this.#fd;
      this.#fd = -1;
      lost.unregister(this);
      this.#closing = Promise.allSettled(this.#pending).then(() => promised(system.close, fd));
      this.emit("close");
    }
    return this.#closing;
  };

  async [Symbol.asyncDispose]() {
    await this.close();
  }
}
