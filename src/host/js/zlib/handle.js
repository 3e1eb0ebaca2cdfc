// A stream's `_handle`. Node does not document it, but packages such as pngjs drive it themselves.

import * as compression from "joke:compression";

export class Handle {
  #stream;
  /** Output that the caller has had no room for. @type {Uint8Array} */
  #held = new Uint8Array();
  #isFed = false;
  /** How much of the input has been used and not yet reported. */
  #consumed = 0;

  /** @param {any} stream @param {object} codec */
  constructor(stream, codec) {
    this.#stream = stream;
    this.codec = codec;
  }

  close() {
    compression.close(this.codec);
  }

  /**
   * Fills the output unless the input runs out. Gives what is left of the input, and of the room.
   * @param {number} flush @param {Uint8Array} input @param {number} start @param {number} length
   * @param {Uint8Array} output @param {number} offset @param {number} room
   */
  writeSync(flush, input, start, length, output, offset, room) {
    let [filled, left] = [0, length];
    let mayFeed = !this.#isFed;
    while (filled < room && (this.#held.length > 0 || this.#isFed || mayFeed)) {
      if (this.#held.length === 0) {
        if (!this.#isFed) compression.feed(this.codec, input.subarray(start, start + length));
        mayFeed = false;
        if (!this.#advance(flush)) break;
        left -= this.#consumed;
      }
      const piece = this.#held.subarray(0, room - filled);
      output.set(piece, offset + filled);
      filled += piece.length;
      this.#held = this.#held.subarray(piece.length);
    }
    return [left, room - filled];
  }

  /** Says whether the data was sound. @param {number} flush */
  #advance(flush) {
    try {
      let isDone;
      [this.#held, this.#consumed, , isDone] = compression.advance(undefined, this.codec, flush);
      this.#isFed = !isDone;
      return true;
    } catch (error) {
      this.#stream._hadError = true;
      this.#stream.emit("error", error);
      return false;
    }
  }
}
