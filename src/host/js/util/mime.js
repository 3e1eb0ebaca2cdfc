// MIMEType and MIMEParams: https://mimesniff.spec.whatwg.org/#parsing-a-mime-type

import { codedTypeError } from "joke:errors";

const NOT_IN_TOKEN = /[^\w!#$%&'*+.^`|~-]/;
const NOT_IN_VALUE = /[^\t\x20-\x7e\x80-\xff]/;
const PARAMETER = /;[ \t\r\n]*([^;=]*)(?:=(?:"((?:[^"\\]|\\[^]?)*)"?[^;]*|([^;]*)))?/g;

/** @param {string} part @param {string} whole @param {number} position */
function badSyntax(part, whole, position) {
  const place = position < 0 ? "" : ` at ${position}`;
  return codedTypeError(
    "ERR_INVALID_MIME_SYNTAX",
    `The MIME syntax for a ${part} in "${whole}" is invalid${place}`,
  );
}

/** @param {string} text @param {string} part */
function token(text, part, whole = text) {
  if (text === "" || NOT_IN_TOKEN.test(text))
    throw badSyntax(part, whole, text.search(NOT_IN_TOKEN));
  return text.toLowerCase();
}

export class MIMEParams {
  /** @type {Map<string, string>} */
  #values = new Map();

  /** @param {string} name */
  get(name) {
    return this.#values.get(`${name}`) ?? null;
  }

  /** @param {string} name */
  has(name) {
    return this.#values.has(`${name}`);
  }

  /** @param {string} name @param {string} given */
  set(name, given) {
    const value = `${given}`;
    token(`${name}`, "parameter name");
    if (NOT_IN_VALUE.test(value))
      throw badSyntax("parameter value", value, value.search(NOT_IN_VALUE));
    this.#values.set(`${name}`, value);
  }

  /** @param {string} name */
  delete(name) {
    this.#values.delete(`${name}`);
  }

  entries() {
    return this.#values.entries();
  }

  keys() {
    return this.#values.keys();
  }

  values() {
    return this.#values.values();
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  toString() {
    const quote = (/** @type {string} */ value) =>
      value === "" || NOT_IN_TOKEN.test(value) ? `"${value.replace(/["\\]/g, "\\$&")}"` : value;
    return Array.from(this.#values, ([name, value]) => `${name}=${quote(value)}`).join(";");
  }

  toJSON() {
    return this.toString();
  }
}

export class MIMEType {
  #type;
  #subtype;
  #params = new MIMEParams();

  /** @param {string} given */
  constructor(given) {
    const text = `${given}`;
    const [, type, subtype, rest] = /^([^/]*)\/([^;]*)([^]*)$/.exec(text.trim()) ?? [
      "",
      "",
      "",
      "",
    ];
    this.#type = token(type, "type", text);
    this.#subtype = token(subtype.trimEnd(), "subtype", text);
    for (const [, written, quoted, bare] of rest.matchAll(PARAMETER)) {
      const name = written.toLowerCase();
      const value = quoted?.replace(/\\([^])/g, "$1") ?? (bare?.trimEnd() || undefined);
      const isValid =
        name !== "" && !NOT_IN_TOKEN.test(name) && value !== undefined && !NOT_IN_VALUE.test(value);
      if (isValid && !this.#params.has(name)) this.#params.set(name, value);
    }
  }

  get type() {
    return this.#type;
  }

  set type(value) {
    this.#type = token(`${value}`, "type");
  }

  get subtype() {
    return this.#subtype;
  }

  set subtype(value) {
    this.#subtype = token(`${value}`, "subtype");
  }

  get essence() {
    return `${this.#type}/${this.#subtype}`;
  }

  get params() {
    return this.#params;
  }

  toString() {
    return [this.essence, this.#params.toString()].filter(Boolean).join(";");
  }

  toJSON() {
    return this.toString();
  }
}
