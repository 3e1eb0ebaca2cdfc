// node:readline/promises: https://nodejs.org/api/readline.html#promises-api

import { invalidType } from "joke:errors";
import { nextTick } from "joke:host";
import { isWritable } from "../stream/status.js";
import { requireBoolean, requireInteger } from "../support/validate.js";
import { sequences } from "./cursor.js";
import { Interface as CallbackInterface, promiseAnswer } from "./interface.js";

class Interface extends CallbackInterface {
  /** @param {string} query @param {{ signal?: AbortSignal }} [options] */
  question(query, options = undefined) {
    return promiseAnswer.call(this, query, options);
  }
}

/** Movements of the cursor that are written together. */
class Readline {
  #stream;
  #autoCommit;
  #pending = "";

  /** @param {any} stream @param {{ autoCommit?: boolean }} [options] */
  constructor(stream, options = undefined) {
    if (!isWritable(stream)) throw invalidType("stream", "an instance of Writable", stream);
    this.#stream = stream;
    this.#autoCommit = options?.autoCommit ?? false;
    requireBoolean(this.#autoCommit, "options.autoCommit");
  }

  /** @param {string} text */
  #add(text) {
    if (!this.#autoCommit) this.#pending += text;
    else if (text !== "") nextTick(() => this.#stream.write(text));
    return this;
  }

  /** @param {number} x @param {number} [y] */
  cursorTo(x, y = undefined) {
    requireInteger(x, "x");
    if (y !== undefined && y !== null) requireInteger(y, "y");
    return this.#add(sequences.cursorTo(x, y));
  }

  /** @param {number} dx @param {number} dy */
  moveCursor(dx, dy) {
    if (!dx && !dy) return this;
    requireInteger(dx, "dx");
    requireInteger(dy, "dy");
    return this.#add(sequences.moveCursor(dx, dy));
  }

  /** @param {number} direction */
  clearLine(direction) {
    requireInteger(direction, "dir", -1, 1);
    return this.#add(sequences.clearLine(direction));
  }

  clearScreenDown() {
    return this.#add(sequences.clearScreenDown());
  }

  commit() {
    const text = this.#pending;
    this.rollback();
    return new Promise((resolve) => this.#stream.write(text, resolve));
  }

  rollback() {
    this.#pending = "";
    return this;
  }
}

export default {
  Interface,
  Readline,
  createInterface: (/** @type {any[]} */ ...options) => new Interface(...options),
};
