// node:string_decoder, which holds back a character that two chunks share:
// https://nodejs.org/api/string_decoder.html

import { callable } from "./support/classes.js";
import { invalidThis, unknownEncoding } from "./support/errors.js";
import { requireView } from "./support/validate.js";

const ALIASES = {
  __proto__: null,
  "utf-8": "utf8",
  "utf-16le": "utf16le",
  ucs2: "utf16le",
  "ucs-2": "utf16le",
  binary: "latin1",
};
const HELD = Symbol("held");
const NO_BYTES = Buffer.alloc(0);

/** The one name that an encoding goes by, if it is one. @param {unknown} name */
export function canonicalEncoding(name) {
  if (name === undefined || name === null || name === "") return "utf8";
  if (typeof name !== "string" || !Buffer.isEncoding(name)) return undefined;
  const lowered = name.toLowerCase();
  return ALIASES[lowered] ?? lowered;
}

/** How many bytes the UTF-8 character has that starts with this one. @param {number} byte */
function sequenceLength(byte) {
  if (byte >= 0xf8 || byte < 0xc0) return 1;
  if (byte >= 0xf0) return 4;
  return byte >= 0xe0 ? 3 : 2;
}

/** How many bytes at the end cannot be decoded until more come. @param {Uint8Array} bytes @param {string} encoding */
function countUnfinished(bytes, encoding) {
  const { length } = bytes;
  switch (encoding) {
    case "utf8":
      for (let count = 1; count <= 3 && count <= length; count++) {
        const byte = bytes[length - count];
        if ((byte & 0xc0) !== 0x80) return sequenceLength(byte) > count ? count : 0;
      }
      return 0;
    case "utf16le": {
      const odd = length % 2;
      const endsInHighSurrogate = (bytes[length - odd - 1] & 0xfc) === 0xd8;
      return odd + (endsInHighSurrogate ? 2 : 0);
    }
    case "base64":
    case "base64url":
      return length % 3;
    default:
      return 0;
  }
}

export const StringDecoder = callable(
  function StringDecoder(encoding) {
    this.encoding = canonicalEncoding(encoding);
    if (this.encoding === undefined) throw unknownEncoding(encoding);
    this[HELD] = NO_BYTES;
  },
  class {
    /** @type {string} */ encoding;

    /** @param {string | ArrayBufferView} chunk @returns {string} */
    write(chunk) {
      if (typeof chunk === "string") return chunk;
      requireView(chunk, "buf");
      if (this?.[HELD] === undefined) throw invalidThis("StringDecoder");
      let bytes =
        chunk instanceof Buffer
          ? chunk
          : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
      if (this[HELD].length > 0) bytes = Buffer.concat([this[HELD], bytes]);
      const end = bytes.length - countUnfinished(bytes, this.encoding);
      this[HELD] = end === bytes.length ? NO_BYTES : Buffer.from(bytes.subarray(end));
      return bytes.toString(this.encoding, 0, end);
    }

    /** @param {string | ArrayBufferView} [chunk] */
    end(chunk) {
      const text = chunk === undefined ? "" : this.write(chunk);
      const rest = this[HELD].toString(this.encoding);
      this[HELD] = NO_BYTES;
      return text + rest;
    }

    /** @param {Buffer} bytes @param {number} offset */
    text(bytes, offset) {
      this[HELD] = NO_BYTES;
      return this.write(bytes.subarray(offset));
    }

    get lastChar() {
      return Buffer.concat([this[HELD]], 4);
    }

    get lastTotal() {
      const held = this[HELD];
      if (held.length === 0) return 0;
      if (this.encoding === "utf16le") return held.length === 1 ? 2 : 4;
      return this.encoding === "utf8" ? sequenceLength(held[0]) : 3;
    }

    get lastNeed() {
      return this.lastTotal - this[HELD].length;
    }
  },
);

export default { StringDecoder };
