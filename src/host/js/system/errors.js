// Signals by name, and the short errors that Node gives for calls on processes and pipes.

import { codedTypeError } from "joke:errors";
import { signalNumbers } from "joke:system";

/** @type {Readonly<Record<string, number>>} */
export const signals = Object.freeze(signalNumbers());

/** @param {number | undefined} number */
export function signalName(number) {
  return Object.keys(signals).find((name) => signals[name] === number) ?? null;
}

/** @param {unknown} signal */
export function unknownSignal(signal) {
  return codedTypeError("ERR_UNKNOWN_SIGNAL", `Unknown signal: ${String(signal)}`);
}

/** From a name in any case, or a number. @param {any} signal @returns {number} */
export function toSignal(signal) {
  const number = typeof signal === "string" ? signals[signal.toUpperCase()] : signal;
  if (typeof number !== "number" || signalName(number) === null) throw unknownSignal(signal);
  return number;
}

/** The system's error, reworded as in `write EPIPE`. @param {any} error @param {string} [syscall] */
export function brief(error, syscall = error.syscall) {
  if (error.errno === undefined) return error;
  return Object.assign(new Error(`${syscall} ${error.code}`), {
    errno: error.errno,
    code: error.code,
    syscall,
  });
}
