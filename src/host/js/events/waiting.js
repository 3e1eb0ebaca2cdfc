// Waiting for events with promises: `events.once` and `events.on`.

import { invalidType } from "joke:errors";
import { abortError } from "../support/errors.js";
import { Queue } from "../support/queue.js";
import { optionalSignal, requireInteger, requireObject } from "../support/validate.js";
import { onAbort } from "./abort.js";

const AsyncIteratorPrototype = Object.getPrototypeOf(
  Object.getPrototypeOf(async function* () {}).prototype,
);

/** The listeners that one consumer has added, so that they can all be removed. */
export class Subscriptions {
  /** @type {(() => void)[]} */
  #removers = [];

  /** @param {any} source An emitter or an EventTarget. @param {string | symbol} event @param {Function} listener */
  listen(source, event, listener) {
    if (typeof source?.on === "function") {
      source.on(event, listener);
      this.add(() => source.removeListener?.(event, listener));
    } else if (typeof source?.addEventListener === "function") {
      source.addEventListener(event, listener);
      this.add(() => source.removeEventListener(event, listener));
    } else {
      throw invalidType("emitter", "an instance of EventEmitter", source);
    }
  }

  /** @param {() => void} remove */
  add(remove) {
    this.#removers.push(remove);
  }

  removeAll() {
    for (const remove of this.#removers.splice(0)) remove();
  }
}

/**
 * Has `fail` hear of an emitter's errors and of the signal.
 * @param {Subscriptions} subscriptions @param {any} source @param {string | symbol} event
 * @param {AbortSignal | undefined} signal @param {(error: unknown) => void} fail
 */
function listenForFailure(subscriptions, source, event, signal, fail) {
  if (event !== "error" && typeof source.on === "function")
    subscriptions.listen(source, "error", fail);
  if (signal) subscriptions.add(onAbort(signal, () => fail(abortError(signal))));
}

/** @param {any} options @returns {AbortSignal | undefined} */
function liveSignal(options) {
  requireObject(options, "options");
  const { signal } = options;
  optionalSignal(signal);
  if (signal?.aborted) throw abortError(signal);
  return signal;
}

/** @param {any} source @param {string | symbol} event @param {{ signal?: AbortSignal }} options */
export async function once(source, event, options = {}) {
  const signal = liveSignal(options);
  return new Promise((resolve, reject) => {
    const subscriptions = new Subscriptions();
    subscriptions.listen(source, event, (...values) => {
      subscriptions.removeAll();
      resolve(values);
    });
    listenForFailure(subscriptions, source, event, signal, (error) => {
      subscriptions.removeAll();
      reject(error);
    });
  });
}

/** An async iterator over what a source pushes, which pauses the source while too much waits. */
export class EventIterator {
  /** Values that came together, and how many of them have been taken. They are ahead of `#values`. */
  #batch = [];
  #taken = 0;
  #values = new Queue();
  /** @type {Queue<PromiseWithResolvers<IteratorResult<any>>>} */
  #requests = new Queue();
  #subscriptions = new Subscriptions();
  /** @type {{ reason: unknown } | undefined} */
  #failure;
  #isFinished = false;
  #isPaused = false;
  #source;
  #lowWaterMark;
  #highWaterMark;
  #listener;

  /**
   * @param {any} source @param {string | symbol} event
   * @param {{ signal?: AbortSignal, close?: string[], highWaterMark: number, lowWaterMark: number,
   *   firstValueOnly?: boolean }} options
   */
  constructor(source, event, { signal, close, highWaterMark, lowWaterMark, firstValueOnly }) {
    this.#source = source;
    this.#lowWaterMark = lowWaterMark;
    this.#highWaterMark = highWaterMark;
    this.#listener = firstValueOnly
      ? (value) => this.#deliver(value)
      : (...values) => this.#deliver(values);
    this.#subscriptions.listen(source, event, this.#listener);
    listenForFailure(this.#subscriptions, source, event, signal, (error) => this.#fail(error));
    for (const ending of close ?? [])
      this.#subscriptions.listen(source, ending, () => this.#finish());
  }

  /**
   * Takes the values of many events at once, if `listener` is the iterator's own. Says whether it did.
   * @param {EventIterator} iterator @param {unknown} listener @param {unknown[]} values
   */
  static offerBatch(iterator, listener, values) {
    if (listener !== iterator.#listener || iterator.#countWaiting() > 0) return false;
    iterator.#batch = values;
    iterator.#taken = 0;
    while (iterator.#requests.size > 0 && iterator.#taken < values.length)
      iterator.#deliver(values[iterator.#taken++]);
    iterator.#pauseIfFull();
    return true;
  }

  #countWaiting() {
    return this.#batch.length - this.#taken + this.#values.size;
  }

  /** @param {unknown} value */
  #deliver(value) {
    if (this.#requests.size > 0) return this.#requests.shift().resolve({ value, done: false });
    this.#values.push(value);
    return this.#pauseIfFull();
  }

  #pauseIfFull() {
    if (this.#isPaused || this.#countWaiting() <= this.#highWaterMark) return;
    this.#isPaused = true;
    this.#source.pause();
  }

  /** An async function makes its promise more cheaply than the original `Promise.resolve` is found. */
  async #takeValue() {
    const isInBatch = this.#taken < this.#batch.length;
    const value = isInBatch ? this.#batch[this.#taken++] : this.#values.shift();
    if (this.#isPaused && this.#countWaiting() < this.#lowWaterMark && !this.#isFinished) {
      this.#isPaused = false;
      this.#source.resume();
    }
    return { value, done: false };
  }

  next() {
    if (this.#countWaiting() > 0) return this.#takeValue();
    if (this.#failure) {
      const { reason } = this.#failure;
      this.#failure = undefined;
      return Promise.reject(reason);
    }
    if (this.#isFinished) return this.return();
    const request = Promise.withResolvers();
    this.#requests.push(request);
    return request.promise;
  }

  return() {
    this.#finish();
    return Promise.resolve({ value: undefined, done: true });
  }

  /** @param {unknown} error */
  throw(error) {
    if (!(error instanceof Error))
      throw invalidType("EventEmitter.AsyncIterator", "an instance of Error", error);
    this.#fail(error);
  }

  /** @param {unknown} reason */
  #fail(reason) {
    if (this.#requests.size > 0) this.#requests.shift().reject(reason);
    else this.#failure = { reason };
    this.#finish();
  }

  #finish() {
    this.#isFinished = true;
    this.#subscriptions.removeAll();
    for (const request of this.#requests.takeAll())
      request.resolve({ value: undefined, done: true });
  }
}
Object.setPrototypeOf(EventIterator.prototype, AsyncIteratorPrototype);

/** @param {any} source @param {string | symbol} event @param {any} options */
export function on(source, event, options = {}) {
  const signal = liveSignal(options);
  const highWaterMark = options.highWaterMark ?? options.highWatermark ?? Number.MAX_SAFE_INTEGER;
  const lowWaterMark = options.lowWaterMark ?? options.lowWatermark ?? 1;
  requireInteger(highWaterMark, "options.highWaterMark", 1);
  requireInteger(lowWaterMark, "options.lowWaterMark", 1);
  return new EventIterator(source, event, {
    signal,
    close: options.close,
    highWaterMark,
    lowWaterMark,
  });
}
