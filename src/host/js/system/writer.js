// A stream that writes at once, blocking, as standard output and standard error do.

import { builtin, nextTick } from "joke:host";
import { announceStream, writeStandard } from "joke:system";
import { callable, defineHidden } from "../support/classes.js";
import { brief } from "./errors.js";

/** @import { Callback } from "../fs/forms.js" */

const { Writable } = builtin("stream");
const { write, cork, end, setDefaultEncoding } = Writable.prototype;
/** Set while nothing stands between a string and the descriptor, which is the common case. */
const IS_DIRECT = /** @type {any} */ (Symbol("isDirect"));

/** @param {any} stream @param {string | Uint8Array} data */
function send(stream, data) {
  if (stream.fd === 1 || stream.fd === 2) writeStandard(stream.fd, data);
  else builtin("fs").writeFileSync(stream.fd, data);
}

export const BlockingWriter = callable(
  /** @this {any} @param {number} fd */
  function SyncWriteStream(fd) {
    Reflect.apply(Writable, this, [{ decodeStrings: false }]);
    this.fd = fd;
    this.readable = false;
    defineHidden(this, IS_DIRECT, true);
  },
  class extends Writable {
    /** @param {any} chunk @param {any} [encoding] @param {any} [callback] */
    write(chunk, encoding, callback) {
      const isPlain = typeof chunk === "string" && encoding === undefined && callback === undefined;
      if (!isPlain || !this[IS_DIRECT] || this._write !== BlockingWriter.prototype._write) {
        return Reflect.apply(write, this, [chunk, encoding, callback]);
      }
      try {
        send(this, chunk);
        return true;
      } catch (error) {
        this.destroy(brief(error));
        return false;
      }
    }

    cork() {
      this[IS_DIRECT] = false;
      if (this._isStdio) announceStream(this.fd, this, undefined);
      Reflect.apply(cork, this, []);
    }

    /** @param {any[]} values */
    end(...values) {
      this[IS_DIRECT] = false;
      return Reflect.apply(end, this, values);
    }

    /** @param {string} encoding */
    setDefaultEncoding(encoding) {
      this[IS_DIRECT] = false;
      return Reflect.apply(setDefaultEncoding, this, [encoding]);
    }

    /** @param {any} chunk @param {any} encoding @param {Callback} callback */
    _write(chunk, encoding, callback) {
      try {
        send(
          this,
          typeof chunk === "string" && encoding !== "utf8" ? Buffer.from(chunk, encoding) : chunk,
        );
      } catch (error) {
        return callback(brief(error));
      }
      return callback(null);
    }

    /** The descriptor stays open, and the stream can be used again. @param {unknown} error @param {Callback} callback */
    _destroy(error, callback) {
      callback(error);
      this._undestroy();
    }

    destroySoon() {
      nextTick(() => this.destroy());
    }

    ref() {
      return this;
    }

    unref() {
      return this;
    }
  },
);
