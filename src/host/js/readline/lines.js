// Cutting chunks of input into lines.

import { StringDecoder } from "../string_decoder.js";

const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;

export class LineSplitter {
  #decoder = new StringDecoder("utf8");
  /** The start of a line whose end has yet to come. */
  #unfinished = "";
  /** When the last chunk ended in a carriage return, whose line feed may start the next. */
  #returnTime = NaN;

  /** @param {string | ArrayBufferView} chunk @param {number} crlfDelay @returns {string[]} The lines that it completes. */
  split(chunk, crlfDelay) {
    let text = this.#decoder.write(chunk);
    if (text === "") return [];
    if (text[0] === "\n" && Date.now() - this.#returnTime <= crlfDelay) text = text.slice(1);
    this.#returnTime = text.endsWith("\r") ? Date.now() : NaN;
    // Searching for one character is much quicker than the pattern.
    const isPlain = !text.includes("\r") && !text.includes("\u2028") && !text.includes("\u2029");
    const lines = text.split(isPlain ? "\n" : LINE_BREAK);
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop();
    return lines;
  }

  /** The last line, which has no break, or else an empty string. */
  finish() {
    const rest = this.#unfinished + this.#decoder.end();
    this.#unfinished = "";
    return rest;
  }
}
