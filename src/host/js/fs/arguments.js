// Reading the paths, flags and options that node:fs takes.

import { codedError, invalidType, invalidValue, outOfRange } from "joke:errors";
import { constants } from "joke:files";
import { builtin, isWindows } from "joke:host";
import { isDate, isUint8Array } from "joke:types";
import {
  MAX_INT32,
  optionalSignal,
  requireBoolean,
  requireInteger,
  requireTextOrView,
} from "../support/validate.js";

/** @typedef {string | Uint8Array} Path */

export const SEPARATOR = isWindows() ? "\\" : "/";
export const NO_OPTIONS = Object.freeze({ __proto__: null });

/** @param {any} value */
export function isUrl(value) {
  return Boolean(
    value?.href && value.protocol && value.auth === undefined && value.path === undefined,
  );
}

/** @param {any} path @returns {Path} */
export function toPath(path, name = "path") {
  if (typeof path !== "string" && !isUint8Array(path)) {
    if (!isUrl(path))
      throw invalidType(name, "of type string or an instance of Buffer or URL", path);
    path = builtin("url").fileURLToPath(path);
  }
  if (typeof path === "string" ? path.includes("\0") : path.includes(0)) {
    throw invalidValue(name, "must be a string, Uint8Array, or URL without null bytes", path);
  }
  return path;
}

/** @param {Path} path */
export function toText(path) {
  return typeof path === "string" ? path : Buffer.from(path).toString();
}

/** Keeps every byte of a name that is not UTF-8. @param {Path} folder @param {Path} name @returns {Path} */
export function childPath(folder, name) {
  if (typeof folder === "string" && typeof name === "string") {
    return folder.endsWith(SEPARATOR) ? folder + name : folder + SEPARATOR + name;
  }
  return Buffer.concat([Buffer.from(folder), Buffer.from(SEPARATOR), Buffer.from(name)]);
}

/** @param {any} fd @returns {number} */
export function toDescriptor(fd) {
  requireInteger(fd, "fd", 0, MAX_INT32);
  return fd;
}

/** @param {unknown} value @returns {value is number} */
export function isDescriptor(value) {
  return typeof value === "number" && value === (value | 0);
}

/** Options, which may be given as just an encoding. @param {any} options @returns {Record<string, any>} */
export function toOptions(options) {
  if (options === undefined || options === null || typeof options === "function") return NO_OPTIONS;
  if (typeof options === "string") options = { __proto__: null, encoding: options };
  if (typeof options !== "object")
    throw invalidType("options", "one of type string or object", options);
  const { encoding } = options;
  if (encoding && encoding !== "utf8" && encoding !== "buffer" && !Buffer.isEncoding(encoding)) {
    throw invalidValue("encoding", "is invalid encoding", encoding);
  }
  optionalSignal(options.signal);
  return options;
}

/** @param {Record<string, any>} options @param {string} key @returns {boolean} */
export function booleanOption(options, key, fallback = false) {
  const value = options[key];
  if (value === undefined) return fallback;
  requireBoolean(value, `options.${key}`);
  return value;
}

/** @param {Record<string, any>} options */
export function wantsFlush(options) {
  return options.flush !== null && booleanOption(options, "flush");
}

const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = constants;
const WRITE = O_TRUNC | O_CREAT;
const APPEND = O_APPEND | O_CREAT;

/** Without the `+` that makes each for both reading and writing. @type {Record<string, number>} */
const FLAGS = {
  __proto__: null,
  r: O_RDONLY,
  rs: O_RDONLY | O_SYNC,
  sr: O_RDONLY | O_SYNC,
  w: WRITE | O_WRONLY,
  wx: WRITE | O_WRONLY | O_EXCL,
  xw: WRITE | O_WRONLY | O_EXCL,
  a: APPEND | O_WRONLY,
  ax: APPEND | O_WRONLY | O_EXCL,
  xa: APPEND | O_WRONLY | O_EXCL,
  as: APPEND | O_WRONLY | O_SYNC,
  sa: APPEND | O_WRONLY | O_SYNC,
};

/** @param {unknown} flags @returns {number} */
export function toFlags(flags, name = "flags") {
  if (flags === undefined || flags === null) return O_RDONLY;
  if (typeof flags === "number") {
    requireInteger(flags, name, -MAX_INT32 - 1, MAX_INT32);
    return flags;
  }
  if (typeof flags === "string") {
    if (flags in FLAGS) return FLAGS[flags];
    const plain = flags.endsWith("+") ? FLAGS[flags.slice(0, -1)] : undefined;
    if (plain !== undefined) return (plain & ~O_WRONLY) | O_RDWR;
  }
  throw invalidValue(name, "is invalid", flags);
}

/** The three bits that `access` and `copyFile` take. @param {unknown} mode */
export function toSmallMode(mode) {
  if (mode === undefined || mode === null) return 0;
  if (typeof mode !== "number") throw invalidType("mode", "of type number", mode);
  if (!(mode > -1 && mode < 8)) throw outOfRange("mode", ">= 0 && <= 7", mode);
  return Math.trunc(mode);
}

/** Seconds since 1970. A negative number means now. @param {any} time @returns {number} */
export function toSeconds(time, name = "time") {
  if (typeof time === "string" && Number.isFinite(Number(time))) return Number(time);
  if (Number.isFinite(time)) return time < 0 ? Date.now() / 1000 : time;
  if (isDate(time) && !Number.isNaN(time.getTime())) return time.getTime() / 1000;
  throw invalidType(name, "an instance of Date or an Time in seconds", time);
}

/** A view, or a string that is to be written as UTF-8. @param {any} data @param {any} encoding */
export function toData(data, encoding, name = "data") {
  requireTextOrView(data, name);
  if (typeof data !== "string") return data;
  return !encoding || encoding === "utf8" || encoding === "utf-8"
    ? data
    : Buffer.from(data, encoding);
}

/**
 * An error that joke finds itself, shaped like one of the system's.
 * @param {string} code @param {string} summary
 * @param {{ code: string, errno: number, message: string, syscall: string, path: Path }} info
 */
export function systemError(code, summary, info) {
  const { errno, syscall } = info;
  const path = toText(info.path);
  const error = codedError(
    code,
    `${summary}: ${syscall} returned ${info.code} (${info.message}) ${path}`,
  );
  Reflect.defineProperty(error, "name", {
    value: "SystemError",
    writable: true,
    configurable: true,
  });
  return Object.assign(error, { info, errno, syscall, path });
}
