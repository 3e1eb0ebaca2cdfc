// Errors and warnings that several modules share.

import { codedError, codedTypeError } from "joke:errors";
import { inspect } from "joke:host";

export class AbortError extends Error {
  /** @param {string} [message] @param {ErrorOptions} [options] */
  constructor(message = "The operation was aborted", options = undefined) {
    super(message, options);
    this.code = "ABORT_ERR";
    this.name = "AbortError";
  }
}

/** @param {AbortSignal} signal */
export function abortError(signal) {
  return new AbortError(undefined, { cause: signal.reason });
}

/** @param {string[]} names */
export function missingArguments(...names) {
  const list = names.map((name) => `"${name}"`).join(" and ");
  const noun = names.length === 1 ? "argument" : "arguments";
  return codedTypeError("ERR_MISSING_ARGS", `The ${list} ${noun} must be specified`);
}

/** @param {unknown} name */
export function unknownEncoding(name) {
  const shown = typeof name === "string" ? name : inspect(name);
  return codedTypeError("ERR_UNKNOWN_ENCODING", `Unknown encoding: ${shown}`);
}

/** @param {string} feature Such as `net.connect` or `The option shard of run()`. */
export function notSupported(feature) {
  return codedError("ERR_NOT_SUPPORTED", `${feature} is not supported by joke`);
}

/** @param {string} method */
export function notImplemented(method) {
  return codedError("ERR_METHOD_NOT_IMPLEMENTED", `The ${method} method is not implemented`);
}

export function illegalConstructor() {
  return codedTypeError("ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
}

/** @param {string} className */
export function invalidThis(className) {
  return codedTypeError("ERR_INVALID_THIS", `Value of "this" must be of type ${className}`);
}

/**
 * Emits a warning on `process`, or prints it where there is none.
 * @param {string | Error} warning @param {string} [type] @param {string} [code]
 */
export function warn(warning, type = undefined, code = undefined) {
  if (process) process.emitWarning(warning, type, code);
  else
    console?.error(typeof warning === "string" ? `${type ?? "Warning"}: ${warning}` : `${warning}`);
}
