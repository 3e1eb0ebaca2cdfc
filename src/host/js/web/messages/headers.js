// Headers: https://fetch.spec.whatwg.org/#headers-class

import { inspect } from "joke:host";
import { INSPECT, webInterface } from "../../support/classes.js";
import { makeIterable, replacing } from "./entries.js";

/** @param {unknown} text */
export const isToken = (text) => /^[\w!#$%&'*+.^`|~-]+$/.test(`${text}`);

/** @param {unknown} name */
function toName(name) {
  if (!isToken(name)) throw new TypeError(`"${name}" is an invalid header name.`);
  return `${name}`.toLowerCase();
}

/** @param {unknown} given */
function toValue(given) {
  const value = `${given}`.replace(/^[\t\n\r ]+|[\t\n\r ]+$/g, "");
  if (/[\0\n\r\u0100-\uffff]/.test(value))
    throw new TypeError(`"${value}" is an invalid header value.`);
  return value;
}

/** The headers of a response that stands for an error or a redirection. */
export const immutable = new WeakSet();

export class Headers {
  /** @type {[string, string][]} */
  #entries = [];
  /** What iteration gives, until the next change. @type {[string, string][] | undefined} */
  #sorted;

  /** @param {any} [given] Pairs, or an object. */
  constructor(given = {}) {
    if (Object(given) !== given) throw new TypeError("Headers are made from pairs or an object");
    for (const pair of Symbol.iterator in given ? given : Object.entries(given)) {
      const parts = typeof pair === "string" ? [] : [...pair];
      if (parts.length !== 2) throw new TypeError("Each header must be a name and a value");
      this.#entries.push([toName(parts[0]), toValue(parts[1])]);
    }
  }

  #prepareForChange() {
    if (immutable.has(this)) throw new TypeError("immutable");
    this.#sorted = undefined;
  }

  /** @param {string} wanted */
  #valuesOf(wanted) {
    return this.#entries.filter(([name]) => name === wanted).map(([, value]) => value);
  }

  /** @param {string} name */
  #joined(name) {
    return this.#valuesOf(name).join(name === "cookie" ? "; " : ", ");
  }

  /** @returns {[string, string][]} */
  #sort() {
    const names = [...new Set(this.#entries.map(([name]) => name))].sort();
    return names.flatMap((name) => {
      const values = name === "set-cookie" ? this.#valuesOf(name) : [this.#joined(name)];
      return values.map((value) => /** @type {[string, string]} */ ([name, value]));
    });
  }

  /** @param {unknown} name @param {unknown} value */
  append(name, value) {
    this.#prepareForChange();
    this.#entries.push([toName(name), toValue(value)]);
  }

  /** @param {unknown} name */
  delete(name) {
    const unwanted = toName(name);
    this.#prepareForChange();
    this.#entries = this.#entries.filter(([other]) => other !== unwanted);
  }

  /** @param {unknown} name */
  get(name) {
    return this.#valuesOf(toName(name)).length > 0 ? this.#joined(toName(name)) : null;
  }

  /** @param {unknown} name */
  has(name) {
    return this.#valuesOf(toName(name)).length > 0;
  }

  /** @param {unknown} name @param {unknown} value */
  set(name, value) {
    this.#prepareForChange();
    this.#entries = replacing(this.#entries, [toName(name), toValue(value)]);
  }

  getSetCookie() {
    return this.#valuesOf("set-cookie");
  }

  /** @param {number} _ @param {object} options */
  [INSPECT](_, options) {
    const shown = this.#entries.map(([name]) => [name, this.#joined(name)]);
    return `Headers ${inspect(Object.fromEntries(shown), options)}`;
  }

  static {
    makeIterable(this, (headers) => (headers.#sorted ??= headers.#sort()));
  }
}
webInterface(Headers);
