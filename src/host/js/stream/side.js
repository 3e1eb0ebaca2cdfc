// What the readable and the writable side of a stream both keep: their options and how they ended.
//
// Packages read these fields through `_readableState` and `_writableState`, which fixes their names.

import { codedTypeError, invalidType, invalidValue } from "joke:errors";
import { isUint8Array } from "joke:types";
import { unknownEncoding } from "../support/errors.js";
import { requireInteger } from "../support/validate.js";

const defaultHighWaterMark = { bytes: 64 * 1024, objects: 16 };

/** @param {boolean} [objectMode] */
export function getDefaultHighWaterMark(objectMode) {
  return defaultHighWaterMark[objectMode ? "objects" : "bytes"];
}

/** @param {boolean} objectMode @param {number} value */
export function setDefaultHighWaterMark(objectMode, value) {
  requireInteger(value, "value", 0);
  defaultHighWaterMark[objectMode ? "objects" : "bytes"] = value;
}

export class Side {
  /** False until `_construct` has called back. */
  constructed = true;
  destroyed = false;
  /** @type {any} */
  errored = null;
  errorEmitted = false;
  /** True once `_destroy` has called back. */
  closed = false;
  closeEmitted = false;
  /** The bytes or objects that wait on this side. */
  length = 0;
  /** True during a call of `_read` or `_write`, whose answer must then wait for the next tick. */
  sync = true;

  /** @param {any} options @param {"readable" | "writable" | undefined} prefix For a duplex's own options. */
  constructor(options, prefix) {
    this.objectMode = Boolean(options?.objectMode || (prefix && options?.[`${prefix}ObjectMode`]));
    this.emitClose = options?.emitClose !== false;
    this.autoDestroy = options?.autoDestroy !== false;
    /** @type {string} */
    this.defaultEncoding = options?.defaultEncoding ?? "utf8";
    if (this.defaultEncoding !== "utf8" && !Buffer.isEncoding(this.defaultEncoding)) {
      throw unknownEncoding(this.defaultEncoding);
    }
    const name =
      prefix && (options?.highWaterMark ?? null) === null
        ? `${prefix}HighWaterMark`
        : "highWaterMark";
    /** @type {number} */
    this.highWaterMark = options?.[name] ?? getDefaultHighWaterMark(this.objectMode);
    if (!Number.isInteger(this.highWaterMark) || this.highWaterMark < 0) {
      throw invalidValue(`options.${name}`, "is invalid", this.highWaterMark);
    }
  }
}

/** A Buffer over the memory of any view. @param {ArrayBufferView} view @returns {Buffer} */
export function asBuffer(view) {
  return view instanceof Buffer ? view : Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

/** @param {unknown} chunk */
export function invalidChunk(chunk) {
  return invalidType(
    "chunk",
    "of type string or an instance of Buffer, TypedArray, or DataView",
    chunk,
  );
}

export function nullChunk() {
  return codedTypeError("ERR_STREAM_NULL_VALUES", "May not write null values to stream");
}

/** Helpers that packages expect on `Stream`. */
export const legacyHelpers = {
  _isArrayBufferView: ArrayBuffer.isView,
  _isUint8Array: isUint8Array,
  _uint8ArrayToBuffer: asBuffer,
};
