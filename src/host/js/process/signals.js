// Signals as events of `process`, and `process.kill`.

import { invalidType } from "joke:errors";
import * as system from "joke:system";
import { brief, signals, unknownSignal } from "../system/errors.js";

/** The operation that listens for each signal. @type {Map<string, number>} */
const listening = new Map();

/** @param {string} name */
export function start(name) {
  if (!(name in signals) || listening.has(name)) return;
  try {
    listening.set(
      name,
      system.listenForSignal(() => process.emit(name, name, signals[name]), signals[name]),
    );
  } catch (error) {
    throw brief(error);
  }
}

/** @param {string} name */
export function stop(name) {
  if (process.listenerCount(name) > 0) return;
  system.cancel(listening.get(name));
  listening.delete(name);
}

/** Packages replace this to watch what is sent. @param {number} pid @param {number} signal */
export function _kill(pid, signal) {
  try {
    system.kill(Number(pid), signal);
  } catch (error) {
    throw brief(error);
  }
}

/** @param {any} pid @param {any} [signal] */
export function kill(pid, signal) {
  if (pid === null || Number(pid) !== (pid | 0)) throw invalidType("pid", "of type number", pid);
  const number = signal === (signal | 0) ? signal : signals[signal || "SIGTERM"];
  if (number === undefined) throw unknownSignal(signal);
  process._kill(pid, number);
  return true;
}
