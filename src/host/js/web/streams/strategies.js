// The two ready-made queuing strategies: https://streams.spec.whatwg.org/#qs

import { codedTypeError } from "joke:errors";
import { webInterface } from "../../support/classes.js";
import { requireObject } from "../../support/validate.js";

const BY_BYTES = { size: (/** @type {ArrayBufferView} */ chunk) => chunk.byteLength };
const BY_COUNT = { size: () => 1 };

/** @param {{ highWaterMark: number }} init */
function readMark(init) {
  requireObject(init, "init");
  if (init.highWaterMark === undefined)
    throw codedTypeError("ERR_MISSING_OPTION", "init.highWaterMark is required");
  return +init.highWaterMark;
}

export class ByteLengthQueuingStrategy {
  #highWaterMark;

  /** @param {{ highWaterMark: number }} init */
  constructor(init) {
    this.#highWaterMark = readMark(init);
  }

  get highWaterMark() {
    return this.#highWaterMark;
  }

  get size() {
    return BY_BYTES.size;
  }
}

export class CountQueuingStrategy {
  #highWaterMark;

  /** @param {{ highWaterMark: number }} init */
  constructor(init) {
    this.#highWaterMark = readMark(init);
  }

  get highWaterMark() {
    return this.#highWaterMark;
  }

  get size() {
    return BY_COUNT.size;
  }
}

[ByteLengthQueuingStrategy, CountQueuingStrategy].forEach(webInterface);
