// Transform and PassThrough: https://nodejs.org/api/stream.html#class-streamtransform

import { nextTick } from "joke:host";
import { callable } from "../support/classes.js";
import { notImplemented } from "../support/errors.js";
import { Duplex } from "./duplex.js";

/** The callback of a write whose output has filled the readable side. */
const HELD_WRITE = Symbol("heldWrite");

export const Transform = callable(
  function Transform(options) {
    if (!(this instanceof Transform)) return Reflect.construct(Transform, [options]);
    // With no room on the readable side, there is none on the other unless that is asked for.
    const isUnbuffered = (options?.highWaterMark ?? options?.readableHighWaterMark) === 0;
    const marks = {
      highWaterMark: null,
      readableHighWaterMark: 0,
      writableHighWaterMark: options?.writableHighWaterMark || 0,
    };
    Duplex.call(this, isUnbuffered ? { ...options, ...marks } : options);
    this._readableState.sync = false;
    this[HELD_WRITE] = null;
    if (typeof options?.transform === "function") this._transform = options.transform;
    if (typeof options?.flush === "function") this._flush = options.flush;
    this.on("prefinish", flushAfterOwnFinal);
    return undefined;
  },
  class extends Duplex {
    /** @param {any} _chunk @param {string} _encoding @param {Function} _callback */
    _transform(_chunk, _encoding, _callback) {
      throw notImplemented("_transform()");
    }

    /** @this {any} @param {any} chunk @param {string} encoding @param {Function} callback */
    _write(chunk, encoding, callback) {
      const output = this._readableState;
      const lengthBefore = output.length;
      this._transform(
        chunk,
        encoding,
        (/** @type {unknown} */ error, /** @type {unknown} */ result) => {
          if (error) return callback(error);
          if (result !== undefined && result !== null) this.push(result);
          // A tick lets the end of the output be seen before more is written.
          if (output.ended) return nextTick(callback);
          const hasRoom = output.length === lengthBefore || output.length < output.highWaterMark;
          if (hasRoom || this._writableState.ended) return callback();
          this[HELD_WRITE] = callback;
          return undefined;
        },
      );
    }

    _read() {
      const callback = this[HELD_WRITE];
      this[HELD_WRITE] = null;
      callback?.();
    }

    /** @this {any} @param {Function} [callback] */
    _final(callback) {
      /** @param {unknown} [error] @param {unknown} [result] */
      const finish = (error, result) => {
        if (error) return callback ? callback(error) : this.destroy(error);
        if (result !== undefined && result !== null) this.push(result);
        this.push(null);
        return callback?.();
      };
      if (typeof this._flush === "function" && !this.destroyed) this._flush(finish);
      else finish();
    }
  },
);

const { _final: flushAndEnd } = Transform.prototype;

/** A subclass that has a `_final` of its own is still flushed. @this {any} */
function flushAfterOwnFinal() {
  if (this._final !== flushAndEnd) flushAndEnd.call(this);
}

export const PassThrough = callable(
  function PassThrough(options) {
    if (!(this instanceof PassThrough)) return Reflect.construct(PassThrough, [options]);
    Transform.call(this, options);
    return undefined;
  },
  class extends Transform {
    /** @param {any} chunk @param {string} _encoding @param {Function} callback */
    _transform(chunk, _encoding, callback) {
      callback(null, chunk);
    }
  },
);
