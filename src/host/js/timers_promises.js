// node:timers/promises: https://nodejs.org/api/timers.html#timers-promises-api

import { onAbort } from "./events/abort.js";
import { ignore } from "./support/classes.js";
import { abortError, illegalConstructor, invalidThis } from "./support/errors.js";
import {
  optionalSignal,
  requireBoolean,
  requireNumber,
  requireObject,
} from "./support/validate.js";

/** @typedef {{ signal?: AbortSignal, ref?: boolean }} Options */

/** @param {Options} options @param {number} [delay] */
function readOptions(options, delay) {
  if (delay !== undefined) requireNumber(delay, "delay");
  requireObject(options, "options");
  const { signal, ref = true } = options;
  optionalSignal(signal);
  requireBoolean(ref, "options.ref");
  if (signal?.aborted) throw abortError(signal);
  return { signal, ref };
}

/** @param {(callback: () => void) => Timer} start @param {unknown} value @param {Options} options @param {number} [delay] */
function wait(start, value, options, delay) {
  return new Promise((resolve, reject) => {
    const { signal, ref } = readOptions(options, delay);
    const abort = () => {
      timer[Symbol.dispose]();
      reject(abortError(signal));
    };
    const stopHearingSignal = signal ? onAbort(signal, abort) : ignore;
    const timer = start(() => {
      stopHearingSignal();
      resolve(value);
    });
    if (!ref) timer.unref();
  });
}

/** The three functions, on the real timers or on a test's. @param {Record<string, (callback: any, delay?: number) => any>} clock */
export const promisesOn = (clock) => ({
  /** @param {number} [delay] @param {unknown} [value] @param {Options} options */
  setTimeout: (delay, value, options = {}) =>
    wait((callback) => clock.setTimeout(callback, delay), value, options, delay),

  /** @param {unknown} [value] @param {Options} options */
  setImmediate: (value, options = {}) => wait(clock.setImmediate, value, options),

  /** @param {number} [delay] @param {unknown} [value] @param {Options} options */
  async *setInterval(delay, value, options = {}) {
    const { signal, ref } = readOptions(options, delay);
    let wake = ignore;
    let owed = 0;
    const timer = clock.setInterval(() => {
      owed++;
      wake();
    }, delay);
    if (!ref) timer.unref();
    const abort = () => {
      timer[Symbol.dispose]();
      wake();
    };
    const stopHearingSignal = signal ? onAbort(signal, abort) : ignore;
    try {
      for (;;) {
        for (; owed > 0; owed--) yield value;
        if (signal?.aborted) throw abortError(signal);
        await new Promise((resolve) => (wake = /** @type {() => void} */ (resolve)));
      }
    } finally {
      timer[Symbol.dispose]();
      stopHearingSignal();
    }
  },
});
const timers = promisesOn({ setTimeout, setImmediate, setInterval });
const { setTimeout: sleep, setImmediate: nextTurn } = timers;

class Scheduler {
  constructor() {
    throw illegalConstructor();
  }

  yield() {
    if (this !== scheduler) throw invalidThis("Scheduler");
    return nextTurn();
  }

  /** @param {number} delay @param {Options} [options] */
  wait(delay, options) {
    if (this !== scheduler) throw invalidThis("Scheduler");
    return sleep(delay, undefined, options);
  }
}
const scheduler = Object.create(Scheduler.prototype);

export const promises = { ...timers, scheduler };
export default promises;

/** What `util.promisify` gives for the callback forms. */
export { sleep, nextTurn };
