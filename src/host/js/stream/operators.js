// The array-like methods of a Readable: `map`, `filter`, `reduce` and the rest.

import { codedTypeError, invalidValue, outOfRange } from "joke:errors";
import { onAbort } from "../events/abort.js";
import { ignore } from "../support/classes.js";
import { abortError } from "../support/errors.js";
import { Queue } from "../support/queue.js";
import {
  optionalSignal,
  requireFunction,
  requireInteger,
  requireObject,
} from "../support/validate.js";
import { addAbortSignal } from "./abort.js";
import { compose } from "./duplex_from.js";
import { finished } from "./finished.js";
import { Readable } from "./readable.js";
import { isNodeStream, isWritable } from "./status.js";

/** @typedef {{ signal?: AbortSignal, concurrency?: number, highWaterMark?: number }} Options */
/** @typedef {(chunk: any, context: { signal: AbortSignal }) => any} Visitor */

/** What a visitor gives for a chunk that has no result. */
const SKIP = Symbol("skip");
const END = Symbol("end");

/** @param {Options} [options] */
function signalOf(options) {
  if (options === undefined || options === null) return undefined;
  requireObject(options, "options");
  optionalSignal(options.signal ?? undefined);
  return options.signal ?? undefined;
}

/** @param {AbortSignal} [signal] */
function stopIfAborted(signal) {
  if (signal?.aborted) throw abortError(signal);
}

/** Lets one async function wait until another says that something has changed. */
class Wakeup {
  #wake = ignore;

  wait() {
    return new Promise((resolve) => (this.#wake = /** @type {() => void} */ (resolve)));
  }

  notify() {
    this.#wake();
  }
}

/** Checks the arguments at once, and visits only when it is iterated. @param {any} stream @param {Visitor} visit @param {Options} [options] */
function mapped(stream, visit, options) {
  const signal = signalOf(options);
  const concurrency = Math.floor(options?.concurrency ?? 1);
  requireInteger(concurrency, "options.concurrency", 1);
  const spare = Math.floor(options?.highWaterMark ?? concurrency - 1);
  requireInteger(spare, "options.highWaterMark", 0);
  return visitInOrder(stream, visit, { signal, concurrency, capacity: concurrency + spare });
}

/** @param {any} stream @param {Visitor} visit @param {{ signal?: AbortSignal, concurrency: number, capacity: number }} limits */
async function* visitInOrder(stream, visit, { signal: given, concurrency, capacity }) {
  const signal = AbortSignal.any(given ? [given] : []);
  /** @type {Queue<any>} */
  const results = new Queue();
  const [producer, consumer] = [new Wakeup(), new Wakeup()];
  let running = 0;
  let isOver = false;

  /** @param {unknown} chunk */
  async function run(chunk) {
    running++;
    try {
      return await visit(chunk, { signal });
    } catch (error) {
      isOver = true;
      throw error;
    } finally {
      running--;
      producer.notify();
    }
  }

  /** @param {Promise<unknown>} result */
  function enqueue(result) {
    // The consumer sees a failure when its turn comes.
    result.catch(ignore);
    results.push(result);
    consumer.notify();
  }

  async function produce() {
    for await (const chunk of stream) {
      if (isOver) break;
      stopIfAborted(signal);
      enqueue(run(chunk));
      while (!isOver && (running >= concurrency || results.size >= capacity)) await producer.wait();
    }
    return END;
  }

  const production = produce();
  const enqueueEnd = () => enqueue(production);
  production.then(enqueueEnd, enqueueEnd);
  try {
    for (;;) {
      while (results.size === 0) await consumer.wait();
      const result = await results.peek();
      if (result === END) return;
      stopIfAborted(signal);
      if (result !== SKIP) yield result;
      results.shift();
      producer.notify();
    }
  } finally {
    isOver = true;
    producer.notify();
  }
}

/** @param {any} stream @param {Visitor} test @param {Options} [options] */
function filtered(stream, test, options) {
  requireFunction(test, "fn");
  return mapped(
    stream,
    async (chunk, context) => ((await test(chunk, context)) ? chunk : SKIP),
    options,
  );
}

/** @param {unknown} value */
function toCount(value) {
  const count = Math.trunc(Number(value)) || 0;
  if (count < 0) throw outOfRange("number", ">= 0", count);
  return count;
}

/** @param {AsyncIterable<any>} results */
async function* flatten(results) {
  for await (const result of results) yield* result;
}

/** @param {any} stream @param {number} count @param {AbortSignal} [signal] */
async function* allAfter(stream, count, signal) {
  let seen = 0;
  stopIfAborted(signal);
  for await (const chunk of stream) {
    stopIfAborted(signal);
    if (seen++ >= count) yield chunk;
  }
}

/** @param {any} stream @param {number} count @param {AbortSignal} [signal] */
async function* firstOf(stream, count, signal) {
  let seen = 0;
  stopIfAborted(signal);
  for await (const chunk of stream) {
    stopIfAborted(signal);
    if (seen++ < count) yield chunk;
    if (seen >= count) return;
  }
}

/** @param {AsyncIterable<unknown>} results */
async function isEmpty(results) {
  for await (const _ of results) return false;
  return true;
}

export const operators = {
  /** @param {any} stream @param {Options} [options] */
  compose(stream, options = undefined) {
    const signal = signalOf(options);
    if (isNodeStream(stream) && !isWritable(stream))
      throw invalidValue("stream", "must be writable", stream);
    const composed = compose(this, stream);
    return signal ? addAbortSignal(signal, composed) : composed;
  },

  /** @param {Visitor} visit @param {Options} [options] */
  map(visit, options = undefined) {
    requireFunction(visit, "fn");
    return Readable.from(mapped(this, visit, options));
  },

  /** @param {Visitor} test @param {Options} [options] */
  filter(test, options = undefined) {
    return Readable.from(filtered(this, test, options));
  },

  /** @param {Visitor} visit @param {Options} [options] */
  flatMap(visit, options = undefined) {
    requireFunction(visit, "fn");
    return Readable.from(flatten(mapped(this, visit, options)));
  },

  /** @param {number} count @param {Options} [options] */
  drop(count, options = undefined) {
    return Readable.from(allAfter(this, toCount(count), signalOf(options)));
  },

  /** @param {number} count @param {Options} [options] */
  take(count, options = undefined) {
    return Readable.from(firstOf(this, toCount(count), signalOf(options)));
  },

  /** @param {Visitor} visit @param {Options} [options] */
  async forEach(visit, options = undefined) {
    requireFunction(visit, "fn");
    await isEmpty(
      mapped(
        this,
        (chunk, context) => Promise.resolve(visit(chunk, context)).then(() => SKIP),
        options,
      ),
    );
  },

  /** @param {Visitor} test @param {Options} [options] */
  async some(test, options = undefined) {
    return !(await isEmpty(filtered(this, test, options)));
  },

  /** @param {Visitor} test @param {Options} [options] */
  async every(test, options = undefined) {
    requireFunction(test, "fn");
    return isEmpty(
      filtered(this, async (chunk, context) => !(await test(chunk, context)), options),
    );
  },

  /** @param {Visitor} test @param {Options} [options] */
  async find(test, options = undefined) {
    for await (const chunk of filtered(this, test, options)) return chunk;
    return undefined;
  },

  /** @param {Options} [options] */
  async toArray(options = undefined) {
    return Array.fromAsync(allAfter(this, 0, signalOf(options)));
  },

  /** @this {any} @param {Function} combine @param {any[]} rest The initial value and the options. */
  async reduce(combine, ...rest) {
    requireFunction(combine, "reducer");
    const signal = signalOf(rest[1]);
    if (signal?.aborted) {
      const error = abortError(signal);
      await new Promise((resolve) => finished(this.destroy(error), resolve));
      throw error;
    }
    const controller = new AbortController();
    const stopHearingSignal = signal ? onAbort(signal, () => controller.abort()) : ignore;
    let hasTotal = rest.length > 0;
    let total = rest[0];
    try {
      for await (const chunk of allAfter(this, 0, signal)) {
        total = hasTotal ? await combine(total, chunk, { signal: controller.signal }) : chunk;
        hasTotal = true;
      }
    } finally {
      stopHearingSignal();
      controller.abort();
    }
    if (!hasTotal)
      throw codedTypeError(
        "ERR_MISSING_ARGS",
        "Reduce of an empty stream requires an initial value",
      );
    return total;
  },
};
