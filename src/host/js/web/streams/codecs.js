// Streams that encode, decode, compress and decompress.

import { invalidValue } from "joke:errors";
import { builtin, load } from "joke:host";
import { webInterface } from "../../support/classes.js";
import { TransformStream } from "./transform.js";
import { requireBytes } from "../../support/validate.js";

const ENDS_IN_HIGH_SURROGATE = /[\ud800-\udbff]$/;
/** What each format is called in node:zlib, to compress and to decompress. */
const FORMATS = {
  __proto__: null,
  gzip: ["Gzip", "Gunzip"],
  deflate: ["Deflate", "Inflate"],
  "deflate-raw": ["DeflateRaw", "InflateRaw"],
  brotli: ["BrotliCompress", "BrotliDecompress"],
};

class Codec {
  #pair;

  /** @param {{ readable: any, writable: any }} pair */
  constructor(pair) {
    this.#pair = pair;
  }

  get readable() {
    return this.#pair.readable;
  }

  get writable() {
    return this.#pair.writable;
  }
}

/** @param {(chunk: any) => ArrayLike<unknown>} convert @param {() => ArrayLike<unknown>} finish */
function converting(convert, finish) {
  const offer = (controller, output) => output.length > 0 && controller.enqueue(output);
  return new TransformStream({
    transform: (chunk, controller) => offer(controller, convert(chunk)),
    flush: (controller) => offer(controller, finish()),
  });
}

/** @param {any} chunk @returns {ArrayBufferView} */
function toView(chunk) {
  requireBytes(chunk, "chunk");
  return ArrayBuffer.isView(chunk) ? chunk : new Uint8Array(chunk);
}

export class TextEncoderStream extends Codec {
  constructor() {
    const encoder = new TextEncoder();
    let held = "";
    const encode = (/** @type {unknown} */ chunk) => {
      const text = `${held}${chunk}`;
      held = ENDS_IN_HIGH_SURROGATE.test(text.slice(-1)) ? text.slice(-1) : "";
      return encoder.encode(text.slice(0, text.length - held.length));
    };
    super(converting(encode, () => encoder.encode(held)));
  }

  get encoding() {
    return "utf-8";
  }
}

export class TextDecoderStream extends Codec {
  #decoder;

  constructor(label = "utf-8", options = undefined) {
    const decoder = new TextDecoder(label, options);
    super(
      converting(
        (chunk) => decoder.decode(toView(chunk), { stream: true }),
        () => decoder.decode(),
      ),
    );
    this.#decoder = decoder;
  }

  get encoding() {
    return this.#decoder.encoding;
  }

  get fatal() {
    return this.#decoder.fatal;
  }

  get ignoreBOM() {
    return this.#decoder.ignoreBOM;
  }
}

/** @param {string} format @param {0 | 1} direction */
function zlibPair(format, direction) {
  if (!FORMATS[format]) throw invalidValue("format", "is invalid", format);
  return load("stream/adapters.js").duplexToWeb(
    builtin("zlib")[`create${FORMATS[format][direction]}`](),
  );
}

export class CompressionStream extends Codec {
  /** @param {string} format */
  constructor(format) {
    super(zlibPair(format, 0));
  }
}

export class DecompressionStream extends Codec {
  /** @param {string} format */
  constructor(format) {
    super(zlibPair(format, 1));
  }
}

[Codec, TextEncoderStream, TextDecoderStream, CompressionStream, DecompressionStream].forEach(
  webInterface,
);
