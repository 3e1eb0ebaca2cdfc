// Reading the options of node:zlib, and making the codec that they describe.

import { createBrotli, createFlate } from "joke:compression";
import { codedError, codedRangeError, invalidType, outOfRange } from "joke:errors";
import { isAnyArrayBuffer, isArrayBufferView } from "joke:types";
import { constants } from "./constants.js";

const {
  BROTLI_DECODE,
  BROTLI_ENCODE,
  BROTLI_PARAM_NDIRECT,
  DEFLATE,
  DEFLATERAW,
  GZIP,
  INFLATERAW,
} = constants;

/** @param {any} value @param {string} name @param {number} least @param {number} most @param {number} [fallback] */
export function inRange(value, name, least, most, fallback) {
  if (value === undefined || Number.isNaN(value)) return fallback;
  if (typeof value !== "number") throw invalidType(name, "of type number", value);
  if (!Number.isFinite(value)) throw outOfRange(name, "a finite number", value);
  if (value >= least && value <= most) return value;
  throw outOfRange(name, most === Infinity ? `>= ${least}` : `>= ${least} and <= ${most}`, value);
}

/** @param {number} mode */
export const isBrotli = (mode) => mode === BROTLI_DECODE || mode === BROTLI_ENCODE;

/** @param {unknown} dictionary */
function toDictionary(dictionary) {
  if (dictionary === undefined || isArrayBufferView(dictionary) || isAnyArrayBuffer(dictionary))
    return dictionary;
  throw invalidType(
    "options.dictionary",
    "an instance of Buffer, TypedArray, DataView, or ArrayBuffer",
    dictionary,
  );
}

/** @param {number} mode @param {Record<string, any>} options */
function flateCodec(mode, options) {
  const compresses = mode === DEFLATE || mode === GZIP || mode === DEFLATERAW;
  const isInHeader = !compresses && mode !== INFLATERAW && (options.windowBits ?? 0) === 0;
  const bits = isInHeader
    ? 0
    : inRange(options.windowBits, "options.windowBits", mode === GZIP ? 9 : 8, 15, 15);
  const level = inRange(options.level, "options.level", -1, 9, -1);
  const memory = inRange(options.memLevel, "options.memLevel", 1, 9, 8);
  const strategy = inRange(options.strategy, "options.strategy", 0, 4, 0);
  return {
    level,
    strategy,
    codec: createFlate(mode, bits, level, memory, strategy, toDictionary(options.dictionary)),
  };
}

/** @param {number} mode @param {Record<string, any>} options */
function brotliCodec(mode, options) {
  const values = [];
  for (const [key, value] of Object.entries(options.params ?? {})) {
    const index = Number(key);
    if (
      !Number.isInteger(index) ||
      index < 0 ||
      index > BROTLI_PARAM_NDIRECT ||
      values[index] !== undefined
    ) {
      throw codedRangeError("ERR_BROTLI_INVALID_PARAM", `${key} is not a valid Brotli parameter`);
    }
    if (typeof value !== "number" && typeof value !== "boolean")
      throw invalidType("options.params[key]", "of type number", value);
    values[index] = Number(value);
  }
  const codec = createBrotli(mode === BROTLI_ENCODE, values, toDictionary(options.dictionary));
  if (codec === undefined)
    throw codedError("ERR_ZLIB_INITIALIZATION_FAILED", "Initialization failed");
  return { codec };
}

/** @param {number} mode @param {Record<string, any>} options */
export function readOptions(mode, options) {
  const [lastFlush, finish, full] = isBrotli(mode) ? [3, 2, 1] : [5, 4, 3];
  return {
    ...(isBrotli(mode) ? brotliCodec(mode, options) : flateCodec(mode, options)),
    chunkSize: inRange(
      options.chunkSize,
      "options.chunkSize",
      constants.Z_MIN_CHUNK,
      Infinity,
      constants.Z_DEFAULT_CHUNK,
    ),
    flush: inRange(options.flush, "options.flush", 0, lastFlush, 0),
    finishFlush: inRange(options.finishFlush, "options.finishFlush", 0, lastFlush, finish),
    fullFlush: full,
    lastFlush,
  };
}
