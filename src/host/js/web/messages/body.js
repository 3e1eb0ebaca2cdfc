// The body of a request or a response: https://fetch.spec.whatwg.org/#body-mixin

import { builtin } from "joke:host";
import { isAnyArrayBuffer, isArrayBufferView, isUint8Array } from "joke:types";
import { invalidThis } from "../../support/errors.js";
import { Blob } from "../blob.js";
import { FormData, parseForm, toMultipart } from "./form_data.js";

/** @param {any} content @returns {[stream: any, type: string]} */
function extract(content) {
  if (content instanceof ReadableStream) return [content, ""];
  if (content instanceof Blob) return [content.stream(), content.type];
  if (content instanceof FormData) return extract(toMultipart(content));
  if (content[Symbol.asyncIterator]) return [ReadableStream.from(asBytes(content)), ""];
  const stream = new Blob([content]).stream();
  if (isAnyArrayBuffer(content) || isArrayBufferView(content)) return [stream, ""];
  const isForm = content instanceof URLSearchParams;
  return [stream, `${isForm ? "application/x-www-form-urlencoded" : "text/plain"};charset=UTF-8`];
}

/** @param {AsyncIterable<unknown>} chunks */
async function* asBytes(chunks) {
  for await (const chunk of chunks) yield new Uint8Array(Buffer.from(chunk));
}

export class Body {
  /** @type {any} */
  stream = null;

  /** Gives the headers a type, unless they have one. @param {unknown} content @param {import("./headers.js").Headers} headers */
  constructor(content, headers) {
    this.headers = headers;
    if (content === undefined || content === null) return;
    const [stream, type] = extract(content);
    this.stream = stream;
    this.requireUsable();
    if (type !== "" && !headers.has("content-type")) headers.set("content-type", type);
  }

  get isUsed() {
    return this.stream !== null && builtin("stream").isDisturbed(this.stream);
  }

  requireUsable() {
    if (this.isUsed || this.stream?.locked)
      throw new TypeError("Body is unusable: Body has already been read");
  }

  /** A stream of the same bytes, which leaves these to be read too. */
  branch() {
    this.requireUsable();
    let other;
    [this.stream, other] = this.stream?.tee() ?? [null, null];
    return other;
  }

  async read() {
    this.requireUsable();
    const chunks = this.stream === null ? [] : await Array.fromAsync(this.stream);
    if (!chunks.every(isUint8Array)) throw new TypeError("Received non-Uint8Array chunk");
    return Buffer.concat(chunks);
  }
}

/** The body of each request and response. @type {WeakMap<object, Body>} */
export const bodies = new WeakMap();

/** @param {object} message */
export function bodyOf(message) {
  if (!bodies.has(message)) throw invalidThis("Request or Response");
  return bodies.get(message);
}

/** @param {object} message */
const typeOf = (message) => bodyOf(message).headers.get("content-type") ?? "";
/** @param {object} message */
const textOf = async (message) => new TextDecoder().decode(await bodyOf(message).read());

const members = {
  get headers() {
    return bodyOf(this).headers;
  },

  get body() {
    return bodyOf(this).stream;
  },

  get bodyUsed() {
    return bodyOf(this).isUsed;
  },

  async arrayBuffer() {
    return new Uint8Array(await bodyOf(this).read()).buffer;
  },

  async blob() {
    return new Blob([await bodyOf(this).read()], { type: typeOf(this) });
  },

  async bytes() {
    return new Uint8Array(await bodyOf(this).read());
  },

  async formData() {
    return parseForm(await bodyOf(this).read(), typeOf(this));
  },

  async json() {
    return JSON.parse(await textOf(this));
  },

  text() {
    return textOf(this);
  },
};

/** @param {Function} messageClass */
export function addBodyMembers(messageClass) {
  Object.defineProperties(messageClass.prototype, Object.getOwnPropertyDescriptors(members));
}
