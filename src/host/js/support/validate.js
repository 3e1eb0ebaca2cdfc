// Checks of arguments, which throw errors with Node's codes.

import { invalidType, invalidValue, outOfRange } from "joke:errors";
import { isAnyArrayBuffer, isArrayBufferView } from "joke:types";

export const MAX_INT32 = 2 ** 31 - 1;
export const MAX_UINT32 = 2 ** 32 - 1;

/** @param {unknown} value @param {string} name */
export function requireString(value, name) {
  if (typeof value !== "string") throw invalidType(name, "of type string", value);
}

/** @param {unknown} value @param {string} name */
export function requireFunction(value, name) {
  if (typeof value !== "function") throw invalidType(name, "of type function", value);
}

/** @param {unknown} value @param {string} name */
export function requireBoolean(value, name) {
  if (typeof value !== "boolean") throw invalidType(name, "of type boolean", value);
}

/** Arrays and functions do not count. @param {unknown} value @param {string} name */
export function requireObject(value, name) {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw invalidType(name, "of type object", value);
  }
}

/** @param {unknown} value @param {string} name */
export function requireArray(value, name) {
  if (!Array.isArray(value)) throw invalidType(name, "an instance of Array", value);
}

/** @param {unknown} value @param {string} name @param {number} [least] @param {number} [most] */
export function requireNumber(value, name, least = undefined, most = undefined) {
  if (typeof value !== "number") throw invalidType(name, "of type number", value);
  if ((least === undefined || value >= least) && (most === undefined || value <= most)) return;
  const bounds = [];
  if (least !== undefined) bounds.push(`>= ${least}`);
  if (most !== undefined) bounds.push(`<= ${most}`);
  throw outOfRange(name, bounds.join(" && "), value);
}

/** @param {unknown} value @param {string} name */
export function requireInteger(
  value,
  name,
  least = Number.MIN_SAFE_INTEGER,
  most = Number.MAX_SAFE_INTEGER,
) {
  if (typeof value === "number" && !Number.isInteger(value))
    throw outOfRange(name, "an integer", value);
  requireNumber(value, name, least, most);
}

/** @param {unknown} value @param {string} name @param {readonly unknown[]} choices */
export function requireOneOf(value, name, choices) {
  if (choices.includes(value)) return;
  const shown = choices.map((choice) =>
    typeof choice === "string" ? `'${choice}'` : String(choice),
  );
  throw invalidValue(name, `must be one of: ${shown.join(", ")}`, value);
}

/** Polyfills count as signals too. @param {unknown} signal @param {string} name */
export function requireSignal(signal, name) {
  if (typeof signal !== "object" || signal === null || !("aborted" in signal)) {
    throw invalidType(name, "an instance of AbortSignal", signal);
  }
}

/** @param {unknown} signal */
export function optionalSignal(signal, name = "options.signal") {
  if (signal !== undefined) requireSignal(signal, name);
}

/** @param {unknown} view */
export function requireView(view, name = "buffer") {
  if (!isArrayBufferView(view))
    throw invalidType(name, "an instance of Buffer, TypedArray, or DataView", view);
}

/** @param {unknown} data */
export function requireTextOrView(data, name = "data") {
  if (typeof data !== "string" && !isArrayBufferView(data))
    throw invalidType(
      name,
      "of type string or an instance of Buffer, TypedArray, or DataView",
      data,
    );
}

/** @param {any} value @param {string} name */
export function requireBytes(value, name) {
  if (!isArrayBufferView(value) && !isAnyArrayBuffer(value)) {
    throw invalidType(name, "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", value);
  }
}

/** Permission bits, from a number or from octal digits. @param {any} mode @param {number} [fallback] */
export function toMode(mode, fallback = undefined, name = "mode") {
  mode ??= fallback ?? mode;
  if (typeof mode === "string") {
    if (!/^[0-7]+$/.test(mode))
      throw invalidValue(name, "must be a 32-bit unsigned integer or an octal string", mode);
    mode = Number.parseInt(mode, 8);
  }
  requireInteger(mode, name, 0, MAX_UINT32);
  return mode;
}
