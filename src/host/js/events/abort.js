// Listening to an AbortSignal in a way that other listeners cannot block.

import { resistStopPropagation } from "joke:web";
import { requireFunction, requireSignal } from "../support/validate.js";

/**
 * @param {AbortSignal} signal @param {(event?: any) => void} listener
 * @returns {() => void} Stops listening.
 */
export function onAbort(signal, listener) {
  signal.addEventListener("abort", listener, { once: true });
  resistStopPropagation(signal, "abort", listener);
  return () => signal.removeEventListener("abort", listener);
}

/** @param {AbortSignal} signal @param {(event?: any) => void} listener */
export function addAbortListener(signal, listener) {
  requireSignal(signal, "signal");
  requireFunction(listener, "listener");
  let stop;
  if (signal.aborted) queueMicrotask(() => listener());
  else stop = onAbort(signal, listener);
  return {
    __proto__: null,
    [Symbol.dispose]() {
      stop?.();
    },
  };
}
