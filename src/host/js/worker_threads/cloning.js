// Packing values for another thread, with what is transferred along with them.

import { codedTypeError, invalidType } from "joke:errors";
import { inspect } from "joke:host";
import * as ports from "joke:ports";
import { isArrayBuffer, isNativeError } from "joke:types";

export const { fromBytes } = ports;

/** The end of a channel that each port has, or null once it has none. @type {WeakMap<object, object | null>} */
export const ends = new WeakMap();
const untransferable = new WeakSet();
const uncloneable = new WeakSet();
/** The ports that go with the message that is being packed or unpacked. @type {object[]} */
let travelling = [];
let keepsBuffers = false;
/** @type {{ adopt: (end: object) => object, disown: (port: any) => void } | undefined} */
let portClass;

/** @param {typeof portClass} functions */
export function registerPorts(functions) {
  portClass = functions;
}

/** @param {string} message */
export const refusal = (message) => new DOMException(message, "DataCloneError");

/** @param {unknown} value @returns {value is object} */
const isObject = (value) =>
  (typeof value === "object" && value !== null) || typeof value === "function";

/** @param {object} object */
function describe(object) {
  if (uncloneable.has(object)) throw refusal("Cannot clone object of unsupported type.");
  if (keepsBuffers && Buffer.isBuffer(object)) return new Uint8Array(object).buffer;
  if (!ends.has(object)) return undefined;
  if (travelling.includes(object)) return travelling.indexOf(object);
  throw refusal("Object that needs transfer was found in message but not listed in transferList");
}

/** @param {number | ArrayBuffer} standIn */
const revive = (standIn) =>
  typeof standIn === "number" ? travelling[standIn] : Buffer.from(standIn);
ports.setHooks(describe, revive, false);

/** For another process, where unlike in another thread a `Buffer` is still one. @param {unknown} value */
export function toBytes(value) {
  keepsBuffers = true;
  try {
    return ports.toBytes(value);
  } finally {
    keepsBuffers = false;
  }
}

/** @param {unknown} value */
export function markAsUntransferable(value) {
  if (isObject(value)) untransferable.add(value);
}

/** @param {unknown} value */
export function isMarkedAsUntransferable(value) {
  return isObject(value) && untransferable.has(value);
}

/** @param {unknown} value */
export function markAsUncloneable(value) {
  if (!isObject(value) || isArrayBuffer(value)) return;
  uncloneable.add(value);
  ports.setHooks(describe, revive, true);
}

/** @param {any} list @param {string} name @returns {any[]} */
function listOf(list, name) {
  try {
    if (isObject(list)) return [.../** @type {any} */ (list)];
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  throw codedTypeError("ERR_INVALID_ARG_TYPE", `Optional ${name} argument must be an iterable`);
}

/** From a list, or from options that have one. @param {any} given */
export function toTransferList(given) {
  if (given === undefined || given === null) return [];
  if (!isObject(given) || Symbol.iterator in given) return listOf(given, "transferList");
  const { transfer = [] } = /** @type {any} */ (given);
  return listOf(transfer, "options.transfer");
}

/** @template Result @param {object[]} company @param {() => Result} action */
function withPorts(company, action) {
  const outer = travelling;
  travelling = company;
  try {
    return action();
  } finally {
    travelling = outer;
  }
}

/** @param {unknown} value @param {any[]} transfers */
export function pack(value, transfers) {
  const seen = new Set();
  for (const item of transfers) {
    const kind = ends.has(item) ? "MessagePort" : "ArrayBuffer";
    if (untransferable.has(item)) throw refusal("Cannot transfer object of unsupported type.");
    if (!ends.has(item) && !isArrayBuffer(item))
      throw refusal("Found invalid object in transferList.");
    if (ends.get(item) === null || item.detached)
      throw refusal(`${kind} in transfer list is already detached`);
    if (seen.has(item)) throw refusal(`Transfer list contains duplicate ${kind}`);
    seen.add(item);
  }
  const leaving = transfers.filter((item) => ends.has(item));
  const buffers = transfers.filter((item) => !ends.has(item));
  const message = withPorts(leaving, () =>
    ports.pack(
      value,
      buffers,
      leaving.map((port) => ends.get(port)),
    ),
  );
  for (const port of leaving) portClass.disown(port);
  return message;
}

/** @param {object} message */
export function unpack(message) {
  const arrived = ports.endsOf(message).map((end) => portClass.adopt(end));
  return { data: withPorts(arrived, () => ports.unpack(message)), ports: arrived };
}

/** `structuredClone` @param {unknown} value @param {any} options */
export function cloneWithOptions(value, options) {
  if (!isObject(options)) throw invalidType("options", "of type object", options);
  const { transfer = [] } = /** @type {any} */ (options);
  return unpack(pack(value, listOf(transfer, "options.transfer"))).data;
}

/** @param {() => unknown} read */
function ifCloneable(read) {
  try {
    const value = read();
    toBytes(value);
    return [value];
  } catch {
    return [];
  }
}

/** A clone keeps only an error's message and stack, so its other properties go beside it. @param {any} error */
export function describeError(error) {
  if (!isNativeError(error)) {
    const [value] = [...ifCloneable(() => error), inspect(error)];
    return { error: value, properties: [] };
  }
  const [copy] = [
    ...ifCloneable(() => error),
    Object.assign(new Error(ifCloneable(() => error.message).join()), { stack: undefined }),
  ];
  const keys = new Set([
    ...Object.keys(error),
    ...(error.name === error.constructor?.name && error.name in globalThis ? [] : ["name"]),
  ]);
  const properties = [...keys].flatMap((key) => ifCloneable(() => [key, error[key]]));
  return { error: copy, properties };
}

/** The error that {@link describeError} was given. @param {any} description */
export function restoreError({ error, properties }) {
  for (const [key, value] of properties) {
    const enumerable = key !== "name";
    Reflect.defineProperty(error, key, { value, writable: true, configurable: true, enumerable });
  }
  return error;
}
