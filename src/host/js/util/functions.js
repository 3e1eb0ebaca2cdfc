// The parts of node:util that wrap functions and classes.

import { codedError, invalidType } from "joke:errors";
import { builtin, load, nextTick } from "joke:host";
import { defineHidden, PROMISIFY } from "../support/classes.js";
import {
  requireFunction,
  requireObject,
  requireSignal,
  requireString,
} from "../support/validate.js";

/** @param {Function} target @param {Function} source @param {PropertyDescriptorMap} [changes] */
function copyProperties(target, source, changes) {
  return Object.defineProperties(target, {
    ...Object.getOwnPropertyDescriptors(source),
    ...changes,
  });
}

/** @param {any} original */
export function promisify(original) {
  requireFunction(original, "original");
  let result = original[PROMISIFY];
  if (result) {
    requireFunction(result, "util.promisify.custom");
  } else {
    result = function (/** @type {unknown[]} */ ...values) {
      return new Promise((resolve, reject) => {
        Reflect.apply(original, this, [
          ...values,
          (error, value) => (error ? reject(error) : resolve(value)),
        ]);
      });
    };
    copyProperties(Object.setPrototypeOf(result, Object.getPrototypeOf(original)), original);
  }
  Reflect.defineProperty(result, PROMISIFY, {
    value: result,
    enumerable: false,
    writable: false,
    configurable: true,
  });
  return result;
}
promisify.custom = PROMISIFY;

/** @param {Function} original */
export function callbackify(original) {
  requireFunction(original, "original");
  /** @this {unknown} @param {any[]} values */
  function withCallback(...values) {
    const last = values.pop();
    requireFunction(last, "last argument");
    const callback = last.bind(this);
    const falsy = (/** @type {unknown} */ reason) =>
      Object.assign(
        codedError("ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value"),
        { reason },
      );
    Reflect.apply(original, this, values).then(
      (value) => nextTick(callback, null, value),
      (reason) => nextTick(callback, reason || falsy(reason)),
    );
  }
  return copyProperties(withCallback, original, {
    name: { value: `${original.name}Callbackified`, configurable: true },
    length: { value: original.length + 1, configurable: true },
  });
}

const codesWarnedOf = new Set();

/** @param {Function} original @param {string} message @param {string} [code] @param {{ modifyPrototype?: boolean }} [options] */
export function deprecate(original, message, code, options) {
  if (code !== undefined) requireString(code, "code");
  let hasWarned = false;
  /** @this {unknown} @param {unknown[]} values */
  function deprecated(...values) {
    if (!hasWarned && !process?.noDeprecation) {
      hasWarned = true;
      if (!codesWarnedOf.has(code))
        load("support/errors.js").warn(message, "DeprecationWarning", code);
      if (code !== undefined) codesWarnedOf.add(code);
    }
    return new.target
      ? Reflect.construct(original, values, new.target)
      : Reflect.apply(original, this, values);
  }
  if (options?.modifyPrototype === false) return deprecated;
  Object.setPrototypeOf(deprecated, original);
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.defineProperty(deprecated, "length", { value: original.length });
}

/** @param {Function} child @param {Function} parent */
export function inherits(child, parent) {
  if (child === undefined || child === null) throw invalidType("ctor", "of type function", child);
  if (parent === undefined || parent === null)
    throw invalidType("superCtor", "of type function", parent);
  if (parent.prototype === undefined)
    throw invalidType("superCtor.prototype", "of type object", undefined);
  defineHidden(child, "super_", parent);
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

/** @param {string} section */
function isDebugged(section) {
  const patterns = (process?.env.NODE_DEBUG ?? "").split(/[\s,]+/).filter(Boolean);
  const matches = (/** @type {string} */ pattern) =>
    new RegExp(`^${pattern.split("*").map(RegExp.escape).join(".*")}$`, "i").test(section);
  return patterns.some(matches);
}

/** @param {string} section @param {(log: Function) => void} [onFirstUse] */
export function debuglog(section, onFirstUse) {
  const enabled = isDebugged(section);
  let announce = onFirstUse;
  /** @param {unknown[]} values */
  function log(...values) {
    if (typeof announce === "function") {
      const callback = announce;
      announce = undefined;
      callback(log);
    }
    if (enabled)
      process.stderr.write(
        `${section.toUpperCase()} ${process.pid}: ${builtin("util").format(...values)}\n`,
      );
  }
  return Object.defineProperty(log, "enabled", {
    value: enabled,
    enumerable: true,
    configurable: true,
  });
}
export { debuglog as debug };

/** The promise stays pending once `resource` has been collected. @param {AbortSignal} signal @param {object} resource */
export async function aborted(signal, resource) {
  requireSignal(signal, "signal");
  if (typeof resource !== "function" && !Array.isArray(resource))
    requireObject(resource, "resource");
  if (signal.aborted) return undefined;
  const { promise, resolve } = Promise.withResolvers();
  abandoned.register(resource, load("events/abort.js").onAbort(signal, resolve));
  return promise;
}
const abandoned = new FinalizationRegistry((/** @type {() => void} */ stopListening) =>
  stopListening(),
);

/** @param {Record<string, unknown>} target @param {unknown} source */
export function _extend(target, source) {
  return typeof source === "object" ? Object.assign(target, source) : target;
}

export const { isArray } = Array;

/** @param {unknown} value */
export function toUSVString(value) {
  return `${value}`.toWellFormed();
}

/** @param {string} signal */
export function convertProcessSignalToExitCode(signal) {
  const { signals } = builtin("os").constants;
  load("support/validate.js").requireOneOf(signal, "signalCode", Object.keys(signals));
  return 128 + signals[signal];
}
