// Response: https://fetch.spec.whatwg.org/#response-class

import { inspect } from "joke:host";
import { INSPECT, webInterface } from "../../support/classes.js";
import { Body, addBodyMembers, bodies, bodyOf } from "./body.js";
import { Headers, immutable } from "./headers.js";
import { toUrl } from "./request.js";

const WITHOUT_BODY = [204, 205, 304];
const REDIRECTIONS = [301, 302, 303, 307, 308];

export class Response {
  #status;
  #statusText;

  /** @param {unknown} [content] @param {Record<string, any>} [options] */
  constructor(content = null, options = undefined) {
    const { status = 200, statusText = "", headers } = options ?? {};
    this.#status = Math.trunc(status);
    this.#statusText = `${statusText}`;
    if (!(this.#status >= 200 && this.#status <= 599))
      throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
    if (/[^\t\x20-\x7e\x80-\xff]/.test(this.#statusText)) throw new TypeError("Invalid statusText");
    if (content !== null && WITHOUT_BODY.includes(this.#status))
      throw new TypeError(`Response constructor: Invalid response status code ${status}`);
    bodies.set(this, new Body(content, new Headers(headers)));
  }

  static error() {
    const response = new Response();
    response.#status = 0;
    immutable.add(bodyOf(response).headers);
    return response;
  }

  /** @param {unknown} value @param {Record<string, any>} [options] */
  static json(value, options = undefined) {
    const text = JSON.stringify(value);
    if (text === undefined) throw new TypeError("Value is not JSON serializable");
    return new Response(new Blob([text], { type: "application/json" }), options);
  }

  /** @param {unknown} url */
  static redirect(url, status = 302) {
    const headers = { location: toUrl(url) };
    if (!REDIRECTIONS.includes(status)) throw new RangeError(`Invalid status code ${status}`);
    const response = new Response(null, { status, headers });
    immutable.add(bodyOf(response).headers);
    return response;
  }

  get type() {
    return this.#status === 0 ? "error" : "default";
  }

  /** Only a response that was fetched has one. */
  get url() {
    return "";
  }

  get redirected() {
    return false;
  }

  get status() {
    return this.#status;
  }

  get ok() {
    return this.#status >= 200 && this.#status < 300;
  }

  get statusText() {
    return this.#statusText;
  }

  clone() {
    const body = bodyOf(this);
    const copy = new Response(body.branch(), { headers: body.headers });
    [copy.#status, copy.#statusText] = [this.#status, this.#statusText];
    if (immutable.has(body.headers)) immutable.add(bodyOf(copy).headers);
    return copy;
  }

  /** @param {number} _ @param {object} options */
  [INSPECT](_, options) {
    const keys = "status statusText headers body bodyUsed ok redirected type url".split(" ");
    return `Response ${inspect(Object.fromEntries(keys.map((key) => [key, this[key]])), options)}`;
  }
}
addBodyMembers(Response);
webInterface(Response);
