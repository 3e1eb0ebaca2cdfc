// Operations that read and write what is in files. See forms.js for what `done` is.

import { invalidType, invalidValue, outOfRange } from "joke:errors";
import * as system from "joke:files";
import { nextTick } from "joke:host";
import { isArrayBufferView } from "joke:types";
import { abortError } from "../support/errors.js";
import {
  MAX_INT32,
  requireFunction,
  requireInteger,
  requireView,
  toMode,
} from "../support/validate.js";
import {
  NO_OPTIONS,
  isDescriptor,
  toData,
  toDescriptor,
  toFlags,
  toOptions,
  toPath,
  wantsFlush,
} from "./arguments.js";
import { reshaped } from "./forms.js";

/** @import { Done } from "./forms.js" */

const DEFAULT_READ_SIZE = 16384;

/** @param {ArrayBufferView} view */
function bytesOf(view, offset = 0, length = view.byteLength - offset) {
  return new Uint8Array(view.buffer, view.byteOffset + offset, length);
}

/** A callback hears of the data too, even after an error. @param {Done} done @param {unknown} data @returns {Done} */
function passing(done, data) {
  return done && ((error, count) => done(error, count ?? 0, data));
}

/** @param {any} position @param {number} length */
function toReadPosition(position, length) {
  if (position === undefined || position === null) return -1;
  if (typeof position === "number") requireInteger(position, "position", -1);
  else if (typeof position !== "bigint")
    throw invalidType("position", "of type bigint or integer", position);
  else {
    const most = 2n ** 63n - 1n - BigInt(length);
    if (position < -1n || position > most)
      throw outOfRange("position", `>= -1 && <= ${most}`, position);
  }
  return position;
}

/** @param {any} position */
function toWritePosition(position) {
  if (typeof position !== "number" && typeof position !== "bigint") return -1;
  return toReadPosition(position < 0 ? -1 : position, 0);
}

/** @param {any} options */
function requireOptions(options) {
  if (options !== null && (typeof options !== "object" || Array.isArray(options))) {
    throw invalidType("options", "of type object", options);
  }
  return options ?? NO_OPTIONS;
}

/**
 * Takes `(buffer, offset, length, position)`, `(buffer, options)` or `(options)`.
 * @param {Done} done @param {unknown} fd @param {any[]} values
 */
export function read(done, fd, ...values) {
  toDescriptor(fd);
  let [buffer, offset, length, position] = values;
  if (done && values.length < 2 && !isArrayBufferView(buffer)) {
    ({
      buffer = Buffer.alloc(DEFAULT_READ_SIZE),
      offset,
      length,
      position,
    } = requireOptions(buffer ?? null));
  } else if (values.length <= 2 || (typeof offset === "object" && offset !== null)) {
    requireView(buffer);
    ({ offset, length, position } = requireOptions(offset ?? null));
  }
  requireView(buffer);
  offset ??= 0;
  requireInteger(offset, "offset", 0);
  length = (length ?? buffer.byteLength - offset) | 0;
  position = toReadPosition(position, Math.max(length, 0));
  if (done !== undefined) requireFunction(done ?? undefined, "cb");
  if (length === 0) return done ? nextTick(done, null, 0, buffer) : 0;
  if (buffer.byteLength === 0)
    throw invalidValue("buffer", "is empty and cannot be written", buffer);
  if (length < 0) throw outOfRange("length", ">= 0", length);
  if (offset + length > buffer.byteLength)
    throw outOfRange("length", `<= ${buffer.byteLength - offset}`, length);
  if (done === undefined) return system.readInto(fd, buffer, offset, length, position);
  /** @param {Uint8Array} bytes */
  const keep = (bytes) => {
    bytesOf(buffer, offset, length).set(bytes);
    return bytes.length;
  };
  return reshaped(passing(done, buffer), keep, system.read, fd, length, position);
}

/**
 * Takes `(buffer, offset, length, position)`, `(buffer, options)` or `(string, position, encoding)`.
 * @param {Done} done @param {unknown} fd @param {any} data @param {any} [offset] @param {any} [length] @param {any} [position]
 */
export function write(done, fd, data, offset, length, position) {
  toDescriptor(fd);
  if (!isArrayBufferView(data)) {
    if (length === "hex" && data?.length % 2 === 1) {
      throw invalidValue("encoding", `is invalid for data of length ${data.length}`, length);
    }
    return system.write(
      passing(done, data),
      fd,
      toData(data, length, "buffer"),
      toWritePosition(offset),
    );
  }
  if (typeof offset === "object" && offset !== null) ({ offset, length, position } = offset);
  offset ??= 0;
  requireInteger(offset, "offset", 0);
  const { byteLength } = data;
  if (typeof length !== "number") length = byteLength - offset;
  if (offset > byteLength) throw outOfRange("offset", `<= ${byteLength}`, offset);
  if (length > byteLength - offset) throw outOfRange("length", `<= ${byteLength - offset}`, length);
  if (length < 0) throw outOfRange("length", ">= 0", length);
  requireInteger(length, "length", 0, MAX_INT32);
  const part = length === byteLength ? data : bytesOf(data, offset, length);
  return system.write(passing(done, data), fd, part, toWritePosition(position));
}

/** @param {any} buffers @returns {Uint8Array[]} */
function toParts(buffers) {
  if (!Array.isArray(buffers) || !buffers.every(isArrayBufferView)) {
    throw invalidType("buffers", "an ArrayBufferView[]", buffers);
  }
  return buffers.map((view) => bytesOf(view));
}

/** @param {Done} done @param {unknown} fd @param {unknown} buffers @param {unknown} [position] */
export function readv(done, fd, buffers, position) {
  toDescriptor(fd);
  const parts = toParts(buffers);
  /** @param {Uint8Array} bytes */
  const share = (bytes) => {
    let start = 0;
    for (const part of parts) part.set(bytes.subarray(start, (start += part.length)));
    return bytes.length;
  };
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  return reshaped(
    passing(done, buffers),
    share,
    system.read,
    fd,
    length,
    toWritePosition(position),
  );
}

/** @param {Done} done @param {unknown} fd @param {unknown} buffers @param {unknown} [position] */
export function writev(done, fd, buffers, position) {
  toDescriptor(fd);
  return system.write(
    passing(done, buffers),
    fd,
    Buffer.concat(toParts(buffers)),
    toWritePosition(position),
  );
}

/** @param {unknown} file */
function toFile(file) {
  return isDescriptor(file) ? toDescriptor(file) : toPath(file);
}

/** @param {AbortSignal | undefined} signal */
function check(signal) {
  if (signal?.aborted) throw abortError(signal);
}

/**
 * Work that has begun cannot be called back, but the caller is still told that it was aborted.
 * @param {Done} done @param {AbortSignal | undefined} signal @param {import("./forms.js").Operation} operation @param {any[]} values
 */
function abortable(done, signal, operation, ...values) {
  if (signal === undefined) return operation(done, ...values);
  if (signal.aborted && done) return nextTick(done, abortError(signal));
  check(signal);
  return reshaped(done, (value) => (check(signal), value), operation, ...values);
}

/** @param {Done} done @param {unknown} file @param {unknown} [given] */
export function readFile(done, file, given) {
  const { encoding, flag, signal } = toOptions(given);
  return abortable(
    done,
    signal,
    system.readFile,
    toFile(file),
    toFlags(flag, "options.flag"),
    encoding,
  );
}

/** @param {Done} done @param {unknown} file @param {unknown} data @param {unknown} [given] */
export function writeFile(done, file, data, given, defaultFlag = "w") {
  const options = toOptions(given);
  const flush = wantsFlush(options);
  data = toData(data, options.encoding);
  const flags = toFlags(options.flag || defaultFlag);
  return abortable(
    done,
    options.signal,
    system.writeFile,
    toFile(file),
    flags,
    toMode(options.mode, 0o666),
    data,
    flush,
  );
}

/** @param {Done} done @param {unknown} file @param {unknown} data @param {unknown} [options] */
export function appendFile(done, file, data, options) {
  return writeFile(done, file, data, options, "a");
}
