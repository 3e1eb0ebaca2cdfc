// Readable: https://nodejs.org/api/stream.html#class-streamreadable

import { load } from "joke:host";
import { captureRejectionSymbol } from "../events/emitter.js";
import { callable, defineLazily } from "../support/classes.js";
import { notImplemented } from "../support/errors.js";
import { requireObject } from "../support/validate.js";
import { Stream } from "./legacy.js";
import { begin, destroyStream, revive } from "./lifecycle.js";
import { ReadableState } from "./readable_state.js";

export const Readable = callable(
  function Readable(options) {
    if (!(this instanceof Readable)) return Reflect.construct(Readable, [options]);
    Stream.call(this, options);
    this._readableState = new ReadableState(options, this, false);
    begin(this, options, ["read", "destroy", "construct"]);
    return undefined;
  },
  class extends Stream {
    /** @type {ReadableState} */ _readableState;

    /** @param {any} iterable @param {object} [options] @returns {any} */
    static from(iterable, options) {
      return load("stream/iteration.js").readableFrom(Readable, iterable, options);
    }

    /** @param {any} webStream @param {object} [options] */
    static fromWeb(webStream, options) {
      return load("stream/adapters.js").readableFromWeb(webStream, options);
    }

    /** @param {any} stream @param {object} [options] */
    static toWeb(stream, options) {
      return load("stream/adapters.js").readableToWeb(stream, options);
    }

    /** @param {any} old @param {object} [options] @returns {any} */
    static wrap(old, options) {
      return load("stream/wrap.js").readableAround(old, options);
    }

    /** @param {any} [error] @param {Function} [callback] */
    destroy(error, callback) {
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

    /** @param {number} _size */
    _read(_size) {
      throw notImplemented("_read()");
    }

    /** @param {any} chunk @param {string} [encoding] */
    push(chunk, encoding) {
      return this._readableState.push(chunk, encoding);
    }

    /** @param {any} chunk @param {string} [encoding] */
    unshift(chunk, encoding) {
      return this._readableState.unshift(chunk, encoding);
    }

    /** @param {any} [size] */
    read(size) {
      return this._readableState.read(size === undefined ? NaN : Number.parseInt(size, 10));
    }

    /** @param {string} encoding */
    setEncoding(encoding) {
      this._readableState.setEncoding(encoding);
      return this;
    }

    isPaused() {
      return this._readableState.paused || this._readableState.flowing === false;
    }

    pause() {
      this._readableState.pause();
      return this;
    }

    resume() {
      this._readableState.resume();
      return this;
    }

    /** @param {any} destination @param {{ end?: boolean }} [options] */
    pipe(destination, options) {
      load("stream/pipe.js").pipe(this, destination, options);
      return destination;
    }

    /** @param {any} [destination] */
    unpipe(destination) {
      load("stream/pipe.js").unpipe(this, destination);
      return this;
    }

    /** @param {string | symbol} event @param {Function} listener */
    addListener(event, listener) {
      super.addListener(event, listener);
      this._readableState?.noteListener(event);
      return this;
    }

    /** @param {string | symbol} event @param {Function} listener */
    removeListener(event, listener) {
      super.removeListener(event, listener);
      if (event === "readable") this._readableState.noteRemovedReadableListener();
      return this;
    }

    /** @param {(string | symbol)[]} given */
    removeAllListeners(...given) {
      super.removeAllListeners(...given);
      if (given[0] === "readable" || given[0] === undefined)
        this._readableState?.noteRemovedReadableListener();
      return this;
    }

    /** @param {any} old */
    wrap(old) {
      load("stream/wrap.js").feedFrom(this, old);
      return this;
    }

    /** @param {{ destroyOnReturn?: boolean }} [options] */
    iterator(options) {
      if (options !== undefined) requireObject(options, "options");
      return load("stream/iteration.js").iterate(this, options);
    }

    [Symbol.asyncIterator]() {
      return load("stream/iteration.js").iterate(this);
    }

    [Symbol.asyncDispose]() {
      return load("stream/abort.js").dispose(this, this.readableEnded);
    }

    /** @param {unknown} error */
    [captureRejectionSymbol](error) {
      this.destroy(error);
    }

    get readable() {
      const state = this._readableState;
      return (
        Boolean(state) &&
        state.readable !== false &&
        !state.destroyed &&
        !state.errorEmitted &&
        !state.endEmitted
      );
    }

    set readable(value) {
      if (this._readableState) this._readableState.readable = Boolean(value);
    }

    get readableAborted() {
      const state = this._readableState;
      return (
        state.readable !== false && Boolean(state.destroyed || state.errored) && !state.endEmitted
      );
    }

    get readableDidRead() {
      return this._readableState.dataEmitted;
    }

    get readableHighWaterMark() {
      return this._readableState?.highWaterMark;
    }

    get readableBuffer() {
      return this._readableState?.buffer;
    }

    get readableFlowing() {
      return this._readableState?.flowing;
    }

    set readableFlowing(value) {
      if (this._readableState) this._readableState.flowing = value;
    }

    get readableLength() {
      return this._readableState?.length;
    }

    get readableObjectMode() {
      return this._readableState?.objectMode ?? false;
    }

    get readableEncoding() {
      return this._readableState?.encoding ?? null;
    }

    get readableEnded() {
      return this._readableState?.endEmitted ?? false;
    }

    get errored() {
      return this._readableState?.errored ?? null;
    }

    get closed() {
      return this._readableState?.closed ?? false;
    }

    get destroyed() {
      return this._readableState?.destroyed ?? false;
    }

    set destroyed(value) {
      if (this._readableState) this._readableState.destroyed = value;
    }
  },
);

Readable.ReadableState = ReadableState;
Readable.prototype.on = Readable.prototype.addListener;
Readable.prototype.off = Readable.prototype.removeListener;

const OPERATORS = "compose drop filter flatMap map take every find forEach reduce some toArray";
for (const name of OPERATORS.split(" ")) {
  defineLazily(Readable.prototype, name, () => load("stream/operators.js").operators[name], false);
}
