// Blob and File: https://w3c.github.io/FileAPI/

import { invalidType, invalidValue } from "joke:errors";
import { builtin, inspect } from "joke:host";
import { isAnyArrayBuffer } from "joke:types";
import { INSPECT, webInterface } from "../support/classes.js";
import { missingArguments } from "../support/errors.js";

/** @param {unknown} given */
function mediaType(given) {
  const type = `${given}`;
  return /[^\x20-\x7e]/.test(type) ? "" : type.toLowerCase();
}

/** @param {unknown} given @param {number} size */
function position(given, size) {
  const offset = Math.round(Number(given)) || 0;
  return offset < 0 ? Math.max(size + offset, 0) : Math.min(offset, size);
}

export class Blob {
  /** Never changed, so blobs share them. @type {Uint8Array[]} */
  #pieces = [];
  #size = 0;
  #type;

  /** @param {Iterable<unknown>} sources @param {{ type?: string, endings?: string }} [options] */
  constructor(sources = [], options = undefined) {
    if (typeof sources !== "object" || typeof sources?.[Symbol.iterator] !== "function") {
      throw invalidType("sources", "a sequence", sources);
    }
    if (options !== undefined && typeof options !== "object" && typeof options !== "function") {
      throw invalidType("options", "a dictionary", options);
    }
    const { endings = "transparent", type = "" } = options ?? {};
    if (`${endings}` !== "transparent" && `${endings}` !== "native")
      throw invalidValue("options.endings", "is invalid", endings);
    for (const source of sources) {
      for (const piece of Blob.#piecesOf(source, `${endings}` === "native")) this.#add(piece);
    }
    this.#type = mediaType(type);
  }

  /** @param {any} source @param {boolean} hasNativeEndings @returns {Uint8Array[]} */
  static #piecesOf(source, hasNativeEndings) {
    if (Object(source) === source && #pieces in source) return source.#pieces;
    if (isAnyArrayBuffer(source)) return [new Uint8Array(source).slice()];
    if (ArrayBuffer.isView(source))
      return [new Uint8Array(source.buffer, source.byteOffset, source.byteLength).slice()];
    const lineEnd = process?.platform === "win32" ? "\r\n" : "\n";
    return [
      Buffer.from(hasNativeEndings ? `${source}`.replace(/\r\n|\r|\n/g, lineEnd) : `${source}`),
    ];
  }

  /** @param {Uint8Array} piece */
  #add(piece) {
    if (piece.length > 0) this.#pieces.push(piece);
    this.#size += piece.length;
  }

  #join() {
    const bytes = new Uint8Array(this.#size);
    let offset = 0;
    for (const piece of this.#pieces) {
      bytes.set(piece, offset);
      offset += piece.length;
    }
    return bytes;
  }

  get size() {
    return this.#size;
  }

  get type() {
    return this.#type;
  }

  slice(start = 0, end = this.#size, type = "") {
    const part = new Blob([], { type });
    let [from, to] = [position(start, this.#size), position(end, this.#size)];
    for (const piece of this.#pieces) {
      part.#add(piece.subarray(Math.max(from, 0), Math.max(to, 0)));
      from -= piece.length;
      to -= piece.length;
    }
    return part;
  }

  async arrayBuffer() {
    return this.#join().buffer;
  }

  async bytes() {
    return this.#join();
  }

  async text() {
    return new TextDecoder().decode(this.#join());
  }

  stream() {
    const pieces = this.#pieces;
    let index = 0;
    return new ReadableStream({
      type: "bytes",
      pull(controller) {
        if (index < pieces.length) {
          controller.enqueue(new Uint8Array(pieces[index++]));
        } else {
          controller.close();
          controller.byobRequest?.respond(0);
        }
      },
    });
  }

  /** @param {number} depth @param {object} options */
  [INSPECT](depth, options) {
    return depth < 0 ? this : `Blob ${inspect({ size: this.size, type: this.type }, options)}`;
  }
}

export class File extends Blob {
  #name;
  #lastModified;

  /** @param {Iterable<unknown>} sources @param {string} name @param {{ type?: string, endings?: string, lastModified?: number }} [options] */
  constructor(sources, name, options = undefined) {
    if (arguments.length < 2) throw missingArguments("fileBits", "fileName");
    super(sources, options);
    this.#name = `${name}`.toWellFormed();
    const time = options?.lastModified;
    this.#lastModified = time === undefined ? Date.now() : +time || 0;
  }

  get name() {
    return this.#name;
  }

  get lastModified() {
    return this.#lastModified;
  }

  /** @param {number} depth @param {object} options */
  [INSPECT](depth, options) {
    const { size, type, name, lastModified } = this;
    return depth < 0 ? this : `File ${inspect({ size, type, name, lastModified }, options)}`;
  }
}

webInterface(Blob);
webInterface(File);

/** @type {Map<string, Blob>} */
const blobsByUrl = new Map();

/** @param {Blob} blob */
export function createObjectURL(blob) {
  if (!(blob instanceof Blob)) throw invalidType("obj", "an instance of Blob", blob);
  const url = `blob:nodedata:${builtin("crypto").randomUUID()}`;
  blobsByUrl.set(url, blob);
  return url;
}

/** @param {unknown[]} given The URL. */
export function revokeObjectURL(...given) {
  if (given.length === 0) throw missingArguments("url");
  blobsByUrl.delete(`${given[0]}`);
}

/** @param {string} url */
export function resolveObjectURL(url) {
  return blobsByUrl.get(`${url}`);
}
