// Duplex, a Readable with the members of a Writable: https://nodejs.org/api/stream.html#class-streamduplex

import { load } from "joke:host";
import { callable } from "../support/classes.js";
import { Stream } from "./legacy.js";
import { begin } from "./lifecycle.js";
import { Readable } from "./readable.js";
import { ReadableState } from "./readable_state.js";
import { Writable } from "./writable.js";
import { WritableState } from "./writable_state.js";

export const Duplex = callable(
  function Duplex(options) {
    if (!(this instanceof Duplex)) return Reflect.construct(Duplex, [options]);
    Stream.call(this, options);
    this._readableState = new ReadableState(options, this, true);
    this._writableState = new WritableState(options, this, true);
    this.allowHalfOpen = options?.allowHalfOpen !== false;
    if (options?.readable === false)
      Object.assign(this._readableState, { readable: false, ended: true, endEmitted: true });
    if (options?.writable === false) {
      Object.assign(this._writableState, {
        writable: false,
        ending: true,
        ended: true,
        finished: true,
      });
    }
    begin(this, options, ["read", "write", "writev", "final", "destroy", "construct"]);
    return undefined;
  },
  class extends Readable {
    /** @type {WritableState} */ _writableState;

    /** @param {any} body */
    static from(body) {
      return load("stream/duplex_from.js").duplexFrom(body, "body");
    }

    /** @param {any} pair @param {object} [options] */
    static fromWeb(pair, options) {
      return load("stream/adapters.js").duplexFromWeb(pair, options);
    }

    /** @param {any} stream @param {object} [options] */
    static toWeb(stream, options) {
      return load("stream/adapters.js").duplexToWeb(stream, options);
    }

    get destroyed() {
      return Boolean(this._readableState?.destroyed && this._writableState?.destroyed);
    }

    set destroyed(value) {
      if (!this._readableState || !this._writableState) return;
      this._readableState.destroyed = this._writableState.destroyed = value;
    }
  },
);

for (const key of Object.getOwnPropertyNames(Writable.prototype)) {
  if (key === "destroy" || !(key in Duplex.prototype)) {
    Object.defineProperty(
      Duplex.prototype,
      key,
      Object.getOwnPropertyDescriptor(Writable.prototype, key),
    );
  }
}
