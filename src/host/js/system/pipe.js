// A stream over a pipe, a socket or a terminal.

import { builtin, nextTick } from "joke:host";
import * as system from "joke:system";
import { defineHidden } from "../support/classes.js";
import { brief } from "./errors.js";

/** @import { Callback } from "../fs/forms.js" */

const { Duplex } = builtin("stream");

/** Node's name for it, which shows when one is inspected. */
export class Socket extends Duplex {
  bytesRead = 0;
  bytesWritten = 0;
  /** Absent once it is closed. @type {number | undefined} */
  #fd;
  #wantsData = false;
  #isSuspended = false;
  #isReferenced = true;
  /** @type {number | undefined} */ #readWait;
  /** @type {number | undefined} */ #writeWait;
  /** @type {Callback | undefined} */ #interruptedWrite;

  /** @param {number} fd @param {object} options */
  constructor(fd, options) {
    super({ allowHalfOpen: false, ...options });
    this.#fd = fd;
    defineHidden(this, "_handle", { fd, setBlocking: () => 0 });
  }

  /** Leaves what comes to any other process that reads here, until the script next asks for it. @param {Socket} socket */
  static suspend(socket) {
    if (socket.#isSuspended) return;
    socket.#isSuspended = true;
    socket.#updateReadWait();
    /** @param {string} [event] */
    const wake = (event = "readable") => {
      if (event !== "readable") return;
      socket.off("resume", wake).off("newListener", wake);
      socket.#isSuspended = false;
      socket.#updateReadWait();
    };
    socket.on("resume", wake).on("newListener", wake);
  }

  /** Takes now what the stream is waiting for, if it has come. @param {Socket} socket */
  static catchUp(socket) {
    if (socket.#readWait === undefined) return;
    system.cancel(socket.#readWait);
    socket.#receive();
  }

  #updateReadWait() {
    if (this.#wantsData && !this.#isSuspended && this.#fd !== undefined) {
      this.#readWait ??= system.whenReady(() => this.#receive(), this.#fd, false);
      system.setReferenced(this.#readWait, this.#isReferenced);
    } else {
      system.cancel(this.#readWait);
      this.#readWait = undefined;
    }
  }

  #receive() {
    this.#readWait = undefined;
    let chunk;
    try {
      chunk = system.tryRead(this.#fd);
    } catch (error) {
      return void this.destroy(brief(error));
    }
    if (chunk === undefined) return this.#updateReadWait();
    this.#wantsData = false;
    this.bytesRead += chunk.length;
    this.push(chunk.length === 0 ? null : chunk);
    // With nothing left, a stream that nobody reads ends all the same.
    return void (chunk.length === 0 && this.read(0));
  }

  _read() {
    this.#wantsData = true;
    this.#updateReadWait();
  }

  /** @param {Uint8Array} bytes @param {number} sent @param {Callback} callback */
  #send(bytes, sent, callback) {
    this.#writeWait = this.#interruptedWrite = undefined;
    try {
      const count = system.tryWrite(this.#fd, bytes, sent);
      this.bytesWritten += count;
      if (sent + count < bytes.length) {
        this.#writeWait = system.whenReady(
          () => this.#send(bytes, sent + count, callback),
          this.#fd,
          true,
        );
        this.#interruptedWrite = callback;
        return;
      }
    } catch (error) {
      return void callback(brief(error));
    }
    callback(null);
  }

  /** @param {Uint8Array} chunk @param {string} _ @param {Callback} callback */
  _write(chunk, _, callback) {
    this.#send(chunk, 0, callback);
  }

  /** @param {{ chunk: Uint8Array }[]} writes @param {Callback} callback */
  _writev(writes, callback) {
    this.#send(Buffer.concat(writes.map((write) => write.chunk)), 0, callback);
  }

  /** @param {Callback} callback */
  _final(callback) {
    system.shutDown(this.#fd);
    callback(null);
  }

  /** @param {unknown} error @param {Callback} callback */
  _destroy(error, callback) {
    const fd = this.#fd;
    this.#fd = undefined;
    this._handle = null;
    this.#updateReadWait();
    system.cancel(this.#writeWait);
    if (this.#interruptedWrite) nextTick(this.#interruptedWrite, error);
    // Standard input stays open, for children and for `fs.readSync(0)`.
    if (fd > 2) system.release(fd);
    callback(error);
  }

  destroySoon() {
    this.end(() => this.destroy());
  }

  ref() {
    this.#isReferenced = true;
    this.#updateReadWait();
    return this;
  }

  unref() {
    this.#isReferenced = false;
    this.#updateReadWait();
    return this;
  }
}
