// The streams of node:zlib: https://nodejs.org/api/zlib.html#class-zlibzlibbase

import * as compression from "joke:compression";
import { codedError, codedRangeError, invalidType } from "joke:errors";
import { builtin, nextTick } from "joke:host";
import { isAnyArrayBuffer, isArrayBufferView } from "joke:types";
import { callable, defineHidden } from "../support/classes.js";
import { notSupported } from "../support/errors.js";
import { constants } from "./constants.js";
import { Handle } from "./handle.js";
import { inRange, readOptions } from "./options.js";

/** @import { Callback } from "../fs/forms.js" */

const { Transform, finished } = builtin("stream");
const { kMaxLength } = builtin("buffer");
/** On an empty chunk that stands for a flush: its kind. */
const FLUSH = Symbol("flush");
/** While a step is under way or waits for a reader: "busy", or the function that carries on. */
const PAUSED = /** @type {any} */ (Symbol("paused"));

/** @param {any} data */
export function toBuffer(data) {
  if (typeof data === "string" || isAnyArrayBuffer(data)) return Buffer.from(data);
  if (isArrayBufferView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  throw invalidType(
    "buffer",
    "of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer",
    data,
  );
}

/** @param {number} limit */
export function tooLarge(limit) {
  return codedRangeError(
    "ERR_BUFFER_TOO_LARGE",
    `Cannot create a Buffer larger than ${limit} bytes`,
  );
}

/** Takes steps until the chunk that was fed is used up. @param {any} stream @param {number} flush @param {Callback} callback */
function work(stream, flush, callback) {
  stream[PAUSED] = "busy";
  /** @type {Callback} */
  const take = (error, [output, consumed, isEnded, isDone] = []) => {
    stream[PAUSED] = undefined;
    if (error) return void stream.destroy(error);
    stream.bytesWritten += consumed;
    let isWanted = true;
    for (let start = 0; start < output.length && !stream.destroyed; start += stream._chunkSize) {
      isWanted = stream.push(output.subarray(start, start + stream._chunkSize));
    }
    // Whatever follows the end of the compressed data is not ours.
    if (isEnded && !stream.destroyed) stream.push(null);
    if (isDone || stream.destroyed) return callback(null);
    if (isWanted) return work(stream, flush, callback);
    return void (stream[PAUSED] = () => work(stream, flush, callback));
  };
  compression.advance(take, stream._handle.codec, flush);
}

export const ZlibBase = callable(
  /** @this {any} @param {Record<string, any> | undefined} given @param {number} mode */
  function ZlibBase(given, mode) {
    const options = given ?? {};
    const settings = /** @type {Record<string, any>} */ (readOptions(mode, options));
    Reflect.apply(Transform, this, [
      {
        ...options,
        flush: undefined,
        encoding: null,
        objectMode: false,
        writableObjectMode: false,
      },
    ]);
    this.bytesWritten = 0;
    this._handle = new Handle(this, settings.codec);
    this._outOffset = 0;
    this._chunkSize = settings.chunkSize;
    this._defaultFlushFlag = settings.flush;
    this._finishFlushFlag = settings.finishFlush;
    this._level = settings.level;
    this._strategy = settings.strategy;
    this._info = options.info;
    this._maxOutputLength = inRange(
      options.maxOutputLength,
      "options.maxOutputLength",
      1,
      kMaxLength,
      kMaxLength,
    );
    defineHidden(this, "_settings", settings);
  },
  class extends Transform {
    /** With `_outOffset`, where packages that drive the handle have it write. */
    get _outBuffer() {
      defineHidden(this, "_outBuffer", Buffer.alloc(this._chunkSize));
      return this._outBuffer;
    }

    get _closed() {
      return !this._handle;
    }

    /** @param {any} chunk @param {string} _ @param {Callback} callback */
    _transform(chunk, _, callback) {
      if (this._readableState.ended) return callback(null);
      const isLast =
        this.writableEnded && this.writableLength === chunk.length && !this.writableBuffer.length;
      compression.feed(this._handle.codec, chunk);
      return work(
        this,
        chunk[FLUSH] ?? (isLast ? this._finishFlushFlag : this._defaultFlushFlag),
        callback,
      );
    }

    /** @param {Callback} callback */
    _flush(callback) {
      this._transform(
        Object.assign(Buffer.alloc(0), { [FLUSH]: this._finishFlushFlag }),
        "",
        callback,
      );
    }

    /** @param {number} size */
    _read(size) {
      if (typeof this[PAUSED] === "function") this[PAUSED]();
      else Reflect.apply(Transform.prototype._read, this, [size]);
    }

    /** @param {unknown} error @param {Callback} callback */
    _destroy(error, callback) {
      // A step that is under way holds the codec, which then goes with the stream.
      if (this[PAUSED] !== "busy") this._handle?.close();
      this._handle = null;
      callback(error);
    }

    /** Does a chunk at once. Packages call this too. @param {Uint8Array} chunk @param {number} flush @param {Callback} [callback] */
    _processChunk(chunk, flush, callback) {
      if (callback)
        return this._transform(Object.assign(toBuffer(chunk), { [FLUSH]: flush }), "", callback);
      const { codec } = this._settings;
      const outputs = [];
      compression.feed(codec, chunk);
      for (let size = 0, isDone = false; !isDone;) {
        const step = compression.advance(undefined, codec, flush);
        outputs.push(step[0]);
        this.bytesWritten += step[1];
        isDone = step[3];
        if ((size += step[0].length) > this._maxOutputLength) throw tooLarge(this._maxOutputLength);
      }
      return outputs.length === 1 ? outputs[0] : Buffer.concat(outputs);
    }

    /** @param {any} [kind] @param {any} [callback] */
    flush(kind, callback) {
      if (typeof kind === "function") [kind, callback] = [undefined, kind];
      const { lastFlush, fullFlush } = this._settings;
      kind = inRange(kind, "kind", 0, lastFlush, fullFlush);
      if (!this.writableEnded)
        this.write(Object.assign(Buffer.alloc(0), { [FLUSH]: kind }), callback);
      else if (callback && this.writableFinished) nextTick(callback);
      else if (callback) this.once("end", callback);
    }

    /** @param {any} level @param {any} strategy @param {Function} [callback] */
    params(level, strategy, callback) {
      level = inRange(level, "level", -1, 9, this._level);
      strategy = inRange(strategy, "strategy", 0, 4, this._strategy);
      if (level === this._level && strategy === this._strategy)
        return void (callback && nextTick(callback));
      if (strategy !== constants.Z_DEFAULT_STRATEGY)
        throw notSupported("The strategy of zlib.params, other than the default,");
      return this.flush(constants.Z_SYNC_FLUSH, () => {
        compression.setLevel(this._settings.codec, level);
        [this._level, this._strategy] = [level, strategy];
        callback?.();
      });
    }

    reset() {
      if (!this._handle) throw codedError("ERR_INTERNAL_ASSERTION", "zlib binding closed");
      if (this[PAUSED] === "busy")
        throw new Error("Cannot reset zlib stream while a write is in progress");
      compression.reset(this._settings.codec);
    }

    /** @param {Callback} [callback] */
    close(callback) {
      if (callback) finished(this, callback);
      this.destroy();
    }
  },
);
