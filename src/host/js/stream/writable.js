// Writable: https://nodejs.org/api/stream.html#class-streamwritable

import { codedError } from "joke:errors";
import { load } from "joke:host";
import { captureRejectionSymbol } from "../events/emitter.js";
import { callable } from "../support/classes.js";
import { notImplemented, unknownEncoding } from "../support/errors.js";
import { Stream } from "./legacy.js";
import { begin, destroyStream, fail, revive } from "./lifecycle.js";
import { WritableState } from "./writable_state.js";

const isInstance = Function.prototype[Symbol.hasInstance];

export const Writable = callable(
  function Writable(options) {
    if (!(this instanceof Writable)) return Reflect.construct(Writable, [options]);
    Stream.call(this, options);
    this._writableState = new WritableState(options, this, false);
    begin(this, options, ["write", "writev", "final", "destroy", "construct"]);
    return undefined;
  },
  class extends Stream {
    /** @type {WritableState} */ _writableState;

    /** A Duplex counts, though it inherits from Readable. @param {any} value @returns {boolean} */
    static [Symbol.hasInstance](value) {
      return (
        isInstance.call(this, value) ||
        (this === Writable && value?._writableState instanceof WritableState)
      );
    }

    /** @param {any} webStream @param {object} [options] */
    static fromWeb(webStream, options) {
      return load("stream/adapters.js").writableFromWeb(webStream, options);
    }

    /** @param {any} stream */
    static toWeb(stream) {
      return load("stream/adapters.js").writableToWeb(stream);
    }

    /** @returns {any} */
    pipe() {
      fail(this, codedError("ERR_STREAM_CANNOT_PIPE", "Cannot pipe, not readable"));
    }

    /** @param {any} chunk @param {any} [encoding] @param {any} [callback] */
    write(chunk, encoding, callback) {
      if (typeof encoding === "function")
        return this._writableState.write(chunk, undefined, encoding) === true;
      return (
        this._writableState.write(
          chunk,
          encoding,
          typeof callback === "function" ? callback : undefined,
        ) === true
      );
    }

    /** @param {any} [chunk] @param {any} [encoding] @param {any} [callback] */
    end(chunk, encoding, callback) {
      const state = this._writableState;
      if (typeof chunk === "function") state.end(undefined, undefined, chunk);
      else if (typeof encoding === "function") state.end(chunk, undefined, encoding);
      else state.end(chunk, encoding, typeof callback === "function" ? callback : undefined);
      return this;
    }

    cork() {
      this._writableState.corked++;
    }

    uncork() {
      if (this._writableState.corked === 0) return;
      this._writableState.corked--;
      this._writableState.flush();
    }

    /** @param {any} given */
    setDefaultEncoding(given) {
      const encoding = typeof given === "string" ? given.toLowerCase() : given;
      if (!Buffer.isEncoding(encoding)) throw unknownEncoding(encoding);
      this._writableState.defaultEncoding = encoding;
      return this;
    }

    /** @this {any} @param {any} chunk @param {string} encoding @param {Function} callback */
    _write(chunk, encoding, callback) {
      if (!this._writev) throw notImplemented("_write()");
      this._writev([{ chunk, encoding }], callback);
    }

    /** @param {any} [error] @param {Function} [callback] */
    destroy(error, callback) {
      this._writableState.beforeDestroy();
      destroyStream(this, error, callback);
      return this;
    }

    _undestroy() {
      revive(this);
    }

    /** @param {any} error @param {Function} callback */
    _destroy(error, callback) {
      callback(error);
    }

    [Symbol.asyncDispose]() {
      return load("stream/abort.js").dispose(this, this.writableFinished);
    }

    /** @param {unknown} error */
    [captureRejectionSymbol](error) {
      this.destroy(error);
    }

    get writable() {
      const state = this._writableState;
      return (
        Boolean(state) &&
        state.writable !== false &&
        !state.ending &&
        !state.ended &&
        !state.destroyed &&
        !state.errored
      );
    }

    set writable(value) {
      if (this._writableState) this._writableState.writable = Boolean(value);
    }

    get writableAborted() {
      const state = this._writableState;
      return (
        state.writable !== false && Boolean(state.destroyed || state.errored) && !state.finished
      );
    }

    get writableFinished() {
      return this._writableState?.finished ?? false;
    }

    get writableObjectMode() {
      return this._writableState?.objectMode ?? false;
    }

    get writableBuffer() {
      return this._writableState?.getBuffer();
    }

    get writableEnded() {
      return this._writableState?.ending ?? false;
    }

    get writableNeedDrain() {
      const state = this._writableState;
      return Boolean(state) && state.needDrain && !state.destroyed && !state.ending;
    }

    get writableHighWaterMark() {
      return this._writableState?.highWaterMark;
    }

    get writableCorked() {
      return this._writableState?.corked ?? 0;
    }

    get writableLength() {
      return this._writableState?.length;
    }

    get errored() {
      return this._writableState?.errored ?? null;
    }

    get closed() {
      return this._writableState?.closed ?? false;
    }

    get destroyed() {
      return this._writableState?.destroyed ?? false;
    }

    set destroyed(value) {
      if (this._writableState) this._writableState.destroyed = value;
    }
  },
);

Writable.WritableState = WritableState;
Writable.prototype._writev = null;
