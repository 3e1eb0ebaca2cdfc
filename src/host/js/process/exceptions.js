// What a script may do with an exception that nothing has caught.

import { codedError, invalidType } from "joke:errors";
import { inspect } from "joke:host";
import { flagValues } from "./flags.js";

/** @type {((error: unknown) => void) | null} */
let capture = null;

/** @param {any} callback */
export function setUncaughtExceptionCaptureCallback(callback) {
  if (callback !== null && typeof callback !== "function")
    throw invalidType("fn", "of type function or null", callback);
  if (callback !== null && capture !== null) {
    const message =
      "`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active";
    throw codedError("ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET", message);
  }
  capture = callback;
}

export function hasUncaughtExceptionCaptureCallback() {
  return capture !== null;
}

/** Says whether it has dealt with an exception. @type {((error: unknown) => boolean) | undefined} */
let interceptor;

/** For `node:domain`, which comes before the listeners. @param {typeof interceptor} callback */
export function interceptUncaught(callback) {
  interceptor = callback;
}

/** Says whether the program may carry on. @param {unknown} error @param {string} origin */
export function offer(error, origin) {
  process.emit("uncaughtExceptionMonitor", error, origin);
  if (interceptor?.(error)) return true;
  if (capture === null) return process.emit("uncaughtException", error, origin);
  capture(error);
  return true;
}

/** Says whether the rejection has been dealt with. @param {any} reason @param {Promise<unknown>} promise */
export function offerRejection(reason, promise) {
  const mode = flagValues("--unhandled-rejections").at(-1) ?? "throw";
  if (mode === "strict" && !offer(reason, "unhandledRejection")) return false;
  const isHeard = process.emit("unhandledRejection", reason, promise);
  if (mode === "throw" || mode === "none") return isHeard || mode === "none";
  if (mode === "warn" || !isHeard)
    process.emitWarning(inspect(reason), "UnhandledPromiseRejectionWarning");
  if (mode === "warn-with-error-code" && !isHeard) process.exitCode = 1;
  return true;
}
