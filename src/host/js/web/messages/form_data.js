// FormData, and its form as bytes: https://xhr.spec.whatwg.org/#interface-formdata

import { builtin, inspect } from "joke:host";
import { INSPECT, webInterface } from "../../support/classes.js";
import { Blob, File } from "../blob.js";
import { makeIterable, replacing } from "./entries.js";

/** @param {unknown} value */
const toText = (value) => `${value}`.toWellFormed();

/** @param {unknown} name @param {unknown} value @param {string} [filename] @returns {[string, string | File]} */
function toEntry(name, value, filename) {
  if (!(value instanceof Blob)) {
    if (filename !== undefined) throw new TypeError("Only a Blob can be given a file's name");
    return [toText(name), toText(value)];
  }
  if (value instanceof File && filename === undefined) return [toText(name), value];
  const { type, lastModified } = /** @type {File} */ (value);
  return [toText(name), new File([value], filename ?? "blob", { type, lastModified })];
}

export class FormData {
  /** @type {[string, string | File][]} */
  #entries = [];

  constructor(form = undefined) {
    if (form !== undefined) throw new TypeError("FormData cannot be made from a form");
  }

  /** @param {unknown} name */
  #valuesOf(name) {
    const wanted = toText(name);
    return this.#entries.filter(([other]) => other === wanted).map(([, value]) => value);
  }

  /** @param {unknown} name @param {unknown} value @param {string} [filename] */
  append(name, value, filename = undefined) {
    this.#entries.push(toEntry(name, value, filename));
  }

  /** @param {unknown} name */
  delete(name) {
    const unwanted = toText(name);
    this.#entries = this.#entries.filter(([other]) => other !== unwanted);
  }

  /** @param {unknown} name */
  get(name) {
    return this.#valuesOf(name)[0] ?? null;
  }

  /** @param {unknown} name */
  getAll(name) {
    return this.#valuesOf(name);
  }

  /** @param {unknown} name */
  has(name) {
    return this.#valuesOf(name).length > 0;
  }

  /** @param {unknown} name @param {unknown} value @param {string} [filename] */
  set(name, value, filename = undefined) {
    this.#entries = replacing(this.#entries, toEntry(name, value, filename));
  }

  /** @param {number} _ @param {object} options */
  [INSPECT](_, options) {
    const shown = this.#entries.map(([name]) => {
      const values = this.#valuesOf(name);
      return [name, values.length === 1 ? values[0] : values];
    });
    return `FormData ${inspect(Object.fromEntries(shown), options)}`;
  }

  static {
    makeIterable(this, (form) => form.#entries);
  }
}
webInterface(FormData);

/** @param {string} text */
const withNetworkEndings = (text) => text.replace(/\r\n|\r|\n/g, "\r\n");
/** @param {string} name */
const quote = (name) => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;

/** The form as `multipart/form-data`: https://www.rfc-editor.org/rfc/rfc7578 @param {any} form */
export function toMultipart(form) {
  const boundary = `----formdata-${builtin("crypto").randomUUID()}`;
  const parts = [...form].flatMap(([name, value]) => {
    const disposition = `Content-Disposition: form-data; name=${quote(withNetworkEndings(name))}`;
    const heading = `--${boundary}\r\n${disposition}`;
    if (typeof value === "string") return `${heading}\r\n\r\n${withNetworkEndings(value)}\r\n`;
    const type = `Content-Type: ${value.type || "application/octet-stream"}`;
    return [`${heading}; filename=${quote(value.name)}\r\n${type}\r\n\r\n`, value, "\r\n"];
  });
  const type = `multipart/form-data; boundary=${boundary}`;
  return new Blob([...parts, `--${boundary}--\r\n`], { type });
}

/** @param {string} heading @param {string} key */
function parameterOf(heading, key) {
  const [, quoted, bare] =
    new RegExp(`;\\s*${key}=(?:"([^"]*)"|([^;\\s]+))`, "i").exec(heading) ?? [];
  return quoted?.replace(/%(?:22|0D|0A)/gi, decodeURIComponent) ?? bare;
}

const malformed = () => new TypeError("Failed to parse body as FormData.");

/** @param {Buffer} bytes @param {string} type @returns {Generator<[string, string | File]>} */
function* readMultipart(bytes, type) {
  const boundary = parameterOf(type, "boundary");
  const parts = `\r\n${bytes.toString("latin1")}`.split(`\r\n--${boundary}`).slice(1);
  if (boundary === undefined || !parts.pop()?.startsWith("--")) throw malformed();
  for (const part of parts) {
    const end = part.indexOf("\r\n\r\n");
    const heading = Buffer.from(part.slice(0, end), "latin1").toString();
    const [name, filename] = [parameterOf(heading, "name"), parameterOf(heading, "filename")];
    if (end < 0 || name === undefined) throw malformed();
    const content = Buffer.from(part.slice(end + "\r\n\r\n".length), "latin1");
    const options = { type: /^content-type:\s*(.*)$/im.exec(heading)?.[1] ?? "text/plain" };
    yield [
      name,
      filename === undefined ? content.toString() : new File([content], filename, options),
    ];
  }
}

/** @param {Buffer} bytes @param {string} type */
export function parseForm(bytes, type) {
  const isMultipart = /^multipart\/form-data\b/i.test(type);
  if (!isMultipart && !/^application\/x-www-form-urlencoded\b/i.test(type)) throw malformed();
  const entries = isMultipart ? readMultipart(bytes, type) : new URLSearchParams(`?${bytes}`);
  const form = new FormData();
  for (const [name, value] of entries) form.append(name, value);
  return form;
}
