// Moving a terminal's cursor, and clearing around it, with ANSI sequences.

import { codedTypeError, invalidValue } from "joke:errors";
import { nextTick } from "joke:host";
import { requireFunction } from "../support/validate.js";

const CSI = "\x1b[";

export const sequences = {
  /** @param {number} x @param {number} [y] */
  cursorTo: (x, y) => (typeof y === "number" ? `${CSI}${y + 1};${x + 1}H` : `${CSI}${x + 1}G`),
  /** @param {number} dx @param {number} dy */
  moveCursor: (dx, dy) => step(dx, "D", "C") + step(dy, "A", "B"),
  /** @param {number} direction */
  clearLine: (direction) => CSI + (direction < 0 ? "1K" : direction > 0 ? "0K" : "2K"),
  clearScreenDown: () => `${CSI}0J`,
};

/** @param {number} distance @param {string} back @param {string} forward */
function step(distance, back, forward) {
  if (!distance) return "";
  return `${CSI}${Math.abs(distance)}${distance < 0 ? back : forward}`;
}

/** @param {any} stream @param {string} text @param {Function} [callback] @returns {boolean} */
function send(stream, text, callback) {
  if (callback !== undefined) requireFunction(callback, "callback");
  if (stream && text) return stream.write(text, callback);
  if (callback) nextTick(callback, null);
  return true;
}

/** @param {any} stream @param {number} x @param {any} [y] @param {Function} [callback] */
export function cursorTo(stream, x, y, callback) {
  if (typeof y === "function") return cursorTo(stream, x, undefined, y);
  if (Number.isNaN(x)) throw invalidValue("x", "is invalid", x);
  if (Number.isNaN(y)) throw invalidValue("y", "is invalid", y);
  if (stream && typeof x !== "number" && typeof y === "number") {
    throw codedTypeError(
      "ERR_INVALID_CURSOR_POS",
      "Cannot set cursor row without setting its column",
    );
  }
  return send(stream, typeof x === "number" ? sequences.cursorTo(x, y) : "", callback);
}

/** @param {any} stream @param {number} dx @param {number} dy @param {Function} [callback] */
export function moveCursor(stream, dx, dy, callback) {
  return send(stream, sequences.moveCursor(dx, dy), callback);
}

/** @param {any} stream @param {number} direction @param {Function} [callback] */
export function clearLine(stream, direction, callback) {
  return send(stream, sequences.clearLine(direction), callback);
}

/** @param {any} stream @param {Function} [callback] */
export function clearScreenDown(stream, callback) {
  return send(stream, sequences.clearScreenDown(), callback);
}
