// Request: https://fetch.spec.whatwg.org/#request-class

import { inspect } from "joke:host";
import { INSPECT, webInterface } from "../../support/classes.js";
import { requireOneOf, requireSignal } from "../../support/validate.js";
import { Body, addBodyMembers, bodies, bodyOf } from "./body.js";
import { Headers, isToken } from "./headers.js";

/** The values that each option may have, of which the first is the default. @type {Record<string, string[]>} */
const CHOICES = {
  mode: ["cors", "same-origin", "no-cors"],
  credentials: ["same-origin", "omit", "include"],
  cache: ["default", "no-store", "reload", "no-cache", "force-cache", "only-if-cached"],
  redirect: ["follow", "manual", "error"],
  duplex: ["half"],
};
const DEFAULTS = {
  method: "GET",
  url: "",
  destination: "",
  referrer: "about:client",
  referrerPolicy: "",
  integrity: "",
  keepalive: false,
  signal: null,
  ...Object.fromEntries(Object.entries(CHOICES).map(([key, choices]) => [key, choices[0]])),
};

/** @param {unknown} given */
export function toUrl(given) {
  if (!URL.canParse(`${given}`)) throw new TypeError(`Failed to parse URL from ${given}`);
  return new URL(`${given}`).href;
}

/** @param {unknown} given */
function toMethod(given) {
  const method = `${given}`;
  if (!isToken(method) || /^(?:connect|trace|track)$/i.test(method))
    throw new TypeError(`'${method}' is not a valid HTTP method.`);
  return /^(?:delete|get|head|options|post|put)$/i.test(method) ? method.toUpperCase() : method;
}

export class Request {
  /** @type {Record<string, any>} */
  #fields;

  /** @param {any} input @param {Record<string, any>} [options] */
  constructor(input, options = undefined) {
    /** @type {any} */
    const source = Object(input) === input && #fields in input ? input : undefined;
    const fields = (this.#fields = { ...DEFAULTS, ...(source && source.#fields) });
    for (const key of Object.keys(DEFAULTS)) fields[key] = options?.[key] ?? fields[key];
    for (const key of Object.keys(CHOICES)) requireOneOf(fields[key], key, CHOICES[key]);
    fields.url = source ? source.#fields.url : toUrl(input);
    fields.method = toMethod(fields.method);
    if (fields.signal !== null) requireSignal(fields.signal, "signal");
    fields.signal = AbortSignal.any(fields.signal ? [fields.signal] : []);

    let content = options?.body ?? null;
    if (content?.[Symbol.asyncIterator] && options.duplex === undefined)
      throw new TypeError("RequestInit: duplex option is required when sending a body.");
    if ((content ?? source?.body ?? null) !== null && ["GET", "HEAD"].includes(fields.method))
      throw new TypeError("Request with GET/HEAD method cannot have body.");
    if (content === null && source?.body) {
      bodyOf(source).requireUsable();
      content = source.body.pipeThrough(new TransformStream());
    }
    bodies.set(this, new Body(content, new Headers(options?.headers ?? source?.headers)));
  }

  clone() {
    const body = bodyOf(this);
    return new Request(this.#fields.url, {
      ...this.#fields,
      headers: body.headers,
      body: body.branch(),
    });
  }

  /** @param {number} _ @param {object} options */
  [INSPECT](_, options) {
    return `Request ${inspect({ ...this.#fields, headers: bodyOf(this).headers }, options)}`;
  }

  static {
    for (const key of Object.keys(DEFAULTS)) {
      Reflect.defineProperty(this.prototype, key, {
        configurable: true,
        get() {
          return this.#fields[key];
        },
      });
    }
  }
}
addBodyMembers(Request);
webInterface(Request);
