// What the web's readable, writable and transform streams share.

import { codedRangeError, codedTypeError, invalidType } from "joke:errors";
import { inspect } from "joke:host";
import { ignore } from "../../support/classes.js";
import { illegalConstructor } from "../../support/errors.js";
import { Queue } from "../../support/queue.js";
import { requireFunction } from "../../support/validate.js";

/** Given to a constructor that scripts may not call, or that takes a ready-made inside. */
export const INTERNAL = Symbol("internal");

/** @param {unknown} token */
export function requireInternal(token) {
  if (token !== INTERNAL) throw illegalConstructor();
}

/** @param {string} problem */
export function invalidState(problem) {
  return codedTypeError("ERR_INVALID_STATE", `Invalid state: ${problem}`);
}

/** A promise that can be settled from outside, and whose rejection need not be handled. */
export class Deferred {
  #resolvers = Promise.withResolvers();
  /** @type {Promise<any>} */
  promise = this.#resolvers.promise;
  isPending = true;

  /** @param {unknown} [value] */
  resolve(value) {
    this.isPending = false;
    this.#resolvers.resolve(value);
    return this;
  }

  /** @param {unknown} reason */
  reject(reason) {
    this.isPending = false;
    this.promise.catch(ignore);
    this.#resolvers.reject(reason);
    return this;
  }

  /** This one if it is pending, and otherwise a new one, rejected. @param {unknown} reason */
  asRejected(reason) {
    return (this.isPending ? this : new Deferred()).reject(reason);
  }
}

/** Chunks, with the total of their sizes. */
export class SizedQueue {
  /** @type {Queue<{ value: any, size: number }>} */
  #entries = new Queue();
  totalSize = 0;

  get isEmpty() {
    return this.#entries.size === 0;
  }

  /** @param {unknown} value @param {unknown} given */
  push(value, given) {
    const size = Number(given);
    if (!(size >= 0 && size < Infinity)) throw invalidRange("size", size);
    this.#entries.push({ value, size });
    this.totalSize += size;
  }

  peek() {
    return this.#entries.peek().value;
  }

  shift() {
    const { value, size } = this.#entries.shift();
    this.totalSize = Math.max(this.totalSize - size, 0);
    return value;
  }

  clear() {
    this.#entries.takeAll();
    this.totalSize = 0;
  }
}

/** @param {string} name @param {unknown} value */
export function invalidRange(name, value) {
  return codedRangeError(
    "ERR_INVALID_ARG_VALUE",
    `The argument '${name}' is invalid. Received ${inspect(value)}`,
  );
}

/** A Web IDL dictionary, which may be missing. @param {any} value @param {string} name @returns {any} */
export function dictionary(value, name) {
  if (value === undefined || value === null) return {};
  if (typeof value !== "object" && typeof value !== "function")
    throw invalidType(name, "of type object", value);
  return value;
}

/** @typedef {{ highWaterMark: number, size: (chunk: unknown) => number }} Strategy */

/** @param {any} given @param {number} defaultMark @returns {Strategy} */
export function readStrategy(given, defaultMark) {
  const { highWaterMark = defaultMark, size = () => 1 } = dictionary(given, "strategy");
  requireFunction(size, "strategy.size");
  if (!(+highWaterMark >= 0)) throw invalidRange("strategy.highWaterMark", highWaterMark);
  return { highWaterMark: +highWaterMark, size: (chunk) => size(chunk) };
}

/**
 * A method of a script's source, sink or transformer. All but `start` give promises.
 * @param {any} owner @param {string} ownerName @param {string} name @returns {((...values: any[]) => any) | undefined}
 */
export function hook(owner, ownerName, name) {
  const method = owner[name];
  if (method === undefined) return undefined;
  requireFunction(method, `${ownerName}.${name}`);
  if (name === "start") return (...values) => Reflect.apply(method, owner, values);
  return async (...values) => Reflect.apply(method, owner, values);
}

/** @param {object} self @param {number} depth @param {object} options @param {object} fields */
export function show(self, depth, options, fields) {
  return depth < 0 ? self : `${self[Symbol.toStringTag]} ${inspect(fields, { ...options, depth })}`;
}
