// Streams over files: https://nodejs.org/api/fs.html#class-fsreadstream
//
// They call the functions of node:fs as a script would, since packages replace those.

import { invalidType, outOfRange } from "joke:errors";
import { builtin, load } from "joke:host";
import { callable, isInstance } from "../support/classes.js";
import { notImplemented } from "../support/errors.js";
import { requireFunction, requireInteger } from "../support/validate.js";
import { toDescriptor, toOptions, toPath, wantsFlush } from "./arguments.js";
import fs from "./index.js";

/** @import { Callback } from "./forms.js" */

const { Readable, Writable, finished } = builtin("stream");
/** The functions that the stream calls. */
const CALLS = Symbol("calls");
/** While a call is under way, a list of what must wait for it. */
const WAITING = Symbol("waiting");
const READ_SIZE = 64 << 10;
const MAX_EMPTY_WRITES = 5;

/** @param {unknown} given */
function copyOptions(given) {
  const options = toOptions(given);
  /** @type {Record<string, any>} */
  const copy = {};
  for (const key in options) copy[key] = options[key];
  copy.autoDestroy = copy.autoClose ?? true;
  return copy;
}

/** @param {any} handle */
function callsOf(handle) {
  /** @param {string} name @param {string} [countKey] */
  const call =
    (name, countKey) =>
    (/** @type {any[]} */ ...values) => {
      const callback = values.pop();
      /** @param {any} result */
      const report = (result) => queueMicrotask(() => callback(null, result?.[countKey]));
      handle[name](...values.slice(1)).then(report, callback);
    };
  return {
    read: call("read", "bytesRead"),
    write: call("write", "bytesWritten"),
    writev: call("writev", "bytesWritten"),
    fsync: call("sync"),
    close: call("close"),
  };
}

/** @param {any} stream @param {unknown} path @param {Record<string, any>} options @param {string} flags */
function setUp(stream, path, options, flags) {
  const { fd, start } = options;
  stream[CALLS] = options.fs ?? fs;
  if (fd === undefined || fd === null) {
    requireFunction(stream[CALLS].open, "options.fs.open");
    stream.fd = null;
    stream.path = toPath(path);
    stream.flags = options.flags ?? flags;
    stream.mode = options.mode ?? 0o666;
  } else if (typeof fd === "number") {
    stream.fd = toDescriptor(fd);
  } else if (fd instanceof load("fs/handle.js").FileHandle) {
    if (options.fs) throw notImplemented("FileHandle with fs");
    stream[CALLS] = callsOf(fd);
    stream.fd = fd.fd;
    fd.once("close", () => stream.close());
  } else {
    throw invalidType("options.fd", "of type number or an instance of FileHandle", fd);
  }
  if (options.autoDestroy) requireFunction(stream[CALLS].close, "options.fs.close");
  if (start !== undefined) requireInteger(start, "start", 0);
  stream.start = stream.pos = start;
}

/** Older packages open the file in a method of their own, and announce it with an event. */
function open() {}

/** @param {any} stream @param {Callback} callback */
function construct(stream, callback) {
  if (typeof stream.fd === "number") return callback(null);
  if (stream.open !== open) {
    const { emit } = stream;
    stream.emit = function (/** @type {string} */ event, /** @type {any[]} */ ...values) {
      if (event !== "open" && event !== "error")
        return Reflect.apply(emit, this, [event, ...values]);
      stream.emit = emit;
      if (event === "error") return callback(values[0]);
      callback(null);
      return Reflect.apply(emit, this, [event, ...values]);
    };
    return stream.open();
  }
  return stream[CALLS].open(
    stream.path,
    stream.flags,
    stream.mode,
    (/** @type {any} */ error, /** @type {number} */ fd) => {
      if (error) return callback(error);
      stream.fd = fd;
      callback(null);
      stream.emit("open", fd);
      return stream.emit("ready");
    },
  );
}

/** The file must not be closed under a call. @param {any} stream @param {string} name @param {any[]} values @param {Callback} callback */
function callGuarded(stream, name, values, callback) {
  stream[WAITING] = [];
  stream[CALLS][name](
    stream.fd,
    ...values,
    (/** @type {any} */ error, /** @type {number} */ count, /** @type {any} */ data) => {
      const waiting = stream[WAITING];
      stream[WAITING] = undefined;
      callback(error, count, data);
      for (const action of waiting ?? []) action(error);
    },
  );
}

/** @param {any} stream @param {unknown} cause @param {Callback} callback */
function destroy(stream, cause, callback) {
  const { fd } = stream;
  if (stream[WAITING])
    return void stream[WAITING].push((/** @type {any} */ error) =>
      destroy(stream, cause || error, callback),
    );
  if (typeof fd !== "number") return callback(cause);
  /** @param {unknown} [earlier] */
  const close = (earlier) => {
    stream[CALLS].close(fd, (/** @type {any} */ error) => callback(earlier || error || cause));
    stream.fd = null;
  };
  return stream.flush ? stream[CALLS].fsync(fd, close) : close();
}

export const ReadStream = callable(
  /** @this {any} @param {unknown} path @param {unknown} [given] */
  function ReadStream(path, given) {
    if (!isInstance(ReadStream, this)) return Reflect.construct(ReadStream, [path, given]);
    const options = copyOptions(given);
    setUp(this, path, options, "r");
    requireFunction(this[CALLS].read, "options.fs.read");
    const { start, end = Infinity } = options;
    if (end !== Infinity) requireInteger(end, "end", 0);
    if (start > end) throw outOfRange("start", `<= "end" (here: ${end})`, start);
    this.end = end;
    this.bytesRead = 0;
    options.highWaterMark ??= READ_SIZE;
    if (options.encoding === "buffer") options.encoding = undefined;
    Reflect.apply(Readable, this, [options]);
    return undefined;
  },
  class extends Readable {
    get autoClose() {
      return this._readableState.autoDestroy;
    }

    set autoClose(value) {
      this._readableState.autoDestroy = value;
    }

    get pending() {
      return this.fd === null;
    }

    /** @param {Callback} callback */
    _construct(callback) {
      construct(this, callback);
    }

    /** @param {number} wanted */
    _read(wanted) {
      const size = Math.min(wanted || READ_SIZE, this.end - (this.pos ?? this.bytesRead) + 1);
      if (size <= 0) return void this.push(null);
      const room = Buffer.allocUnsafeSlow(size);
      return callGuarded(this, "read", [room, 0, size, this.pos], (error, count, filled = room) => {
        if (this.destroyed) return;
        if (error) return void (this.autoClose ? this.destroy(error) : this.emit("error", error));
        if (this.pos !== undefined) this.pos += count;
        this.bytesRead += count;
        // A small chunk must not keep the whole of its room alive.
        this.push(
          count === 0
            ? null
            : count === filled.length
              ? filled
              : Buffer.from(filled.subarray(0, count)),
        );
      });
    }

    /** @param {unknown} error @param {Callback} callback */
    _destroy(error, callback) {
      destroy(this, error, callback);
    }

    /** @param {Callback} [callback] */
    close(callback) {
      if (typeof callback === "function") finished(this, callback);
      this.destroy();
    }
  },
);

/**
 * Writes buffers whole, however little each call takes.
 * @param {any} stream @param {Uint8Array[]} buffers @param {Callback} callback
 */
function writeAll(stream, buffers, callback, emptyWrites = 0) {
  const isSingle = buffers.length === 1 && typeof stream[CALLS].write === "function";
  const values = isSingle ? [buffers[0], 0, buffers[0].length, stream.pos] : [buffers, stream.pos];
  callGuarded(stream, isSingle ? "write" : "writev", values, (error, count) => {
    if (error?.code === "EAGAIN") [error, count] = [null, 0];
    if (error) return callback(error);
    stream.bytesWritten += count;
    if (stream.pos !== undefined) stream.pos += count;
    const total = buffers.reduce((sum, buffer) => sum + buffer.length, 0);
    if (count >= total || stream.destroyed) return callback(null);
    if (count === 0 && emptyWrites >= MAX_EMPTY_WRITES) {
      return callback(Object.assign(new Error("write failed"), { code: "ERR_SYSTEM_ERROR" }));
    }
    return writeAll(
      stream,
      [Buffer.concat(buffers).subarray(count)],
      callback,
      count === 0 ? emptyWrites + 1 : 0,
    );
  });
}

export const WriteStream = callable(
  /** @this {any} @param {unknown} path @param {unknown} [given] */
  function WriteStream(path, given) {
    if (!isInstance(WriteStream, this)) return Reflect.construct(WriteStream, [path, given]);
    const options = copyOptions(given);
    setUp(this, path, options, "w");
    const { write, writev, fsync } = this[CALLS];
    if (write || !writev) requireFunction(write, "options.fs.write");
    if (writev) requireFunction(writev, "options.fs.writev");
    else this._writev = null;
    this.flush = wantsFlush(options);
    if (this.flush) requireFunction(fsync, "options.fs.fsync");
    this.bytesWritten = 0;
    options.decodeStrings = true;
    Reflect.apply(Writable, this, [options]);
    if (options.encoding) this.setDefaultEncoding(options.encoding);
    return undefined;
  },
  class extends Writable {
    get autoClose() {
      return this._writableState.autoDestroy;
    }

    set autoClose(value) {
      this._writableState.autoDestroy = value;
    }

    get pending() {
      return this.fd === null;
    }

    /** @param {Callback} callback */
    _construct(callback) {
      construct(this, callback);
    }

    /** @param {Uint8Array} chunk @param {string} _ @param {Callback} callback */
    _write(chunk, _, callback) {
      writeAll(this, [chunk], callback);
    }

    /** @param {{ chunk: Uint8Array }[]} writes @param {Callback} callback */
    _writev(writes, callback) {
      writeAll(
        this,
        writes.map((write) => write.chunk),
        callback,
      );
    }

    /** @param {unknown} error @param {Callback} callback */
    _destroy(error, callback) {
      destroy(this, error, callback);
    }

    /** @param {Callback} [callback] */
    close(callback) {
      if (callback && this.closed) return queueMicrotask(() => callback(undefined));
      if (callback) this.on("close", callback);
      if (!this.autoClose) this.on("finish", () => this.destroy());
      return void this.end();
    }

    destroySoon() {
      this.end();
    }
  },
);

ReadStream.prototype.open = WriteStream.prototype.open = open;
