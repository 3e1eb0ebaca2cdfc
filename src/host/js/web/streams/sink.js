// The inside of a WritableStream and of its writer: https://streams.spec.whatwg.org/#ws-model

import { Queue } from "../../support/queue.js";
import { Deferred, invalidState, SizedQueue } from "./common.js";

/** Follows the last chunk in the queue. */
const CLOSE = Symbol("close");

/** @typedef {PromiseWithResolvers<void>} Request */

export class Sink {
  /** @type {"writable" | "erroring" | "errored" | "closed"} */
  state = "writable";
  /** @type {unknown} */
  error;
  /** @type {WriterLock | undefined} */
  lock;
  abortController = new AbortController();
  #hooks;
  #strategy;
  #controller;
  #queue = new SizedQueue();
  /** @type {Queue<Request>} */
  #writes = new Queue();
  /** @type {Request | undefined} */
  #closing;
  /** @type {(Request & { reason: unknown, wasErroring: boolean }) | undefined} */
  #aborting;
  /** Whether a hook of the script has yet to finish. `start` is the first. */
  #isBusy = true;
  #isClosingInFlight = false;
  #ending = new Deferred();

  /**
   * @param {{ start?: Function, write?: Function, close?: Function, abort?: Function }} hooks
   * @param {import("./common.js").Strategy} strategy @param {(sink: Sink) => object} makeController
   */
  constructor(hooks, strategy, makeController) {
    this.#hooks = hooks;
    this.#strategy = strategy;
    this.#controller = makeController(this);
    this.#whenDone(
      hooks.start?.(this.#controller),
      () => this.#advance(),
      (error) => this.#reject(error),
    );
  }

  get closed() {
    return this.#ending.promise;
  }

  get isClosing() {
    return this.#closing !== undefined;
  }

  get desiredSize() {
    if (this.state === "errored" || this.state === "erroring") return null;
    return this.state === "closed" ? 0 : this.#strategy.highWaterMark - this.#queue.totalSize;
  }

  /** @param {unknown} result @param {() => void} succeed @param {(error: unknown) => void} fail */
  #whenDone(result, succeed, fail) {
    this.#isBusy = true;
    const then = (/** @type {Function} */ action) => (/** @type {unknown} */ value) => {
      this.#isBusy = false;
      action(value);
    };
    Promise.resolve(result).then(then(succeed), then(fail));
  }

  /** @param {unknown} chunk @returns {Promise<void>} */
  write(chunk) {
    const { lock } = this;
    let size = 1;
    try {
      if (this.state === "writable") size = this.#strategy.size(chunk);
    } catch (error) {
      this.abort(error);
    }
    if (lock !== this.lock) return Promise.reject(invalidState("Mismatched WritableStreams"));
    if (this.state === "errored") return Promise.reject(this.error);
    if (this.isClosing || this.state === "closed")
      return Promise.reject(invalidState("WritableStream is closed"));
    if (this.state === "erroring") return Promise.reject(this.error);
    /** @type {Request} */
    const request = Promise.withResolvers();
    this.#writes.push(request);
    try {
      this.#queue.push(chunk, size);
    } catch (error) {
      this.abort(error);
    }
    this.#updateReadiness();
    this.#advance();
    return request.promise;
  }

  /** @returns {Promise<void>} */
  close() {
    if (this.state === "closed" || this.state === "errored")
      return Promise.reject(invalidState("WritableStream is closed"));
    if (this.isClosing) return Promise.reject(invalidState("Failure closing WritableStream"));
    const { promise } = (this.#closing = Promise.withResolvers());
    if (this.state === "writable") this.lock?.ready.resolve();
    this.#queue.push(CLOSE, 0);
    this.#advance();
    return promise;
  }

  /** What a producer's `abort` does. @param {unknown} reason @returns {Promise<void>} */
  requestAbort(reason) {
    if (this.state !== "closed" && this.state !== "errored") this.abortController.abort(reason);
    // The signal's listeners may have changed the state.
    if (this.state === "closed" || this.state === "errored") return Promise.resolve();
    if (this.#aborting) return this.#aborting.promise;
    const { promise } = (this.#aborting = {
      ...Promise.withResolvers(),
      reason,
      wasErroring: this.state === "erroring",
    });
    this.abort(reason);
    return promise;
  }

  /** Errors the stream, once the hook in progress has finished. @param {unknown} reason */
  abort(reason) {
    if (this.state !== "writable") return;
    this.state = "erroring";
    this.error = reason;
    if (this.lock) this.lock.ready = this.lock.ready.asRejected(reason);
    this.#advance();
  }

  /** @param {unknown} reason */
  #reject(reason) {
    if (this.state === "writable") this.abort(reason);
    else this.#advance();
  }

  #updateReadiness() {
    if (!this.lock || this.isClosing || this.state !== "writable") return;
    if (this.desiredSize > 0) this.lock.ready.resolve();
    else if (!this.lock.ready.isPending) this.lock.ready = new Deferred();
  }

  #advance() {
    if (this.#isBusy) return;
    if (this.state === "erroring") this.#finishErroring();
    else if (this.state !== "writable" || this.#queue.isEmpty) return;
    else if (this.#queue.peek() === CLOSE) this.#runClose();
    else this.#runWrite(this.#writes.shift());
  }

  /** @param {Request} request */
  #runWrite(request) {
    const succeed = () => {
      request.resolve();
      this.#queue.shift();
      this.#updateReadiness();
      this.#advance();
    };
    this.#isBusy = true;
    this.#whenDone(this.#hooks.write?.(this.#queue.peek(), this.#controller), succeed, (error) => {
      request.reject(error);
      this.#reject(error);
    });
  }

  #runClose() {
    this.#queue.shift();
    this.#isBusy = this.#isClosingInFlight = true;
    const succeed = () => {
      this.#closing.resolve();
      this.#aborting?.resolve();
      this.#closing = this.#aborting = this.error = undefined;
      this.state = "closed";
      this.lock?.closed.resolve();
      this.#ending.resolve();
    };
    this.#whenDone(this.#hooks.close?.(), succeed, (error) => {
      this.#closing.reject(error);
      this.#aborting?.reject(error);
      this.#aborting = undefined;
      this.#reject(error);
    });
  }

  #finishErroring() {
    const aborting = this.#aborting;
    this.state = "errored";
    this.#aborting = undefined;
    this.#queue.clear();
    for (const request of this.#writes.takeAll()) request.reject(this.error);
    const announce = () => {
      if (!this.#isClosingInFlight) this.#closing?.reject(this.error);
      this.#closing = undefined;
      this.lock?.closed.reject(this.error);
      this.#ending.reject(this.error);
    };
    if (aborting && !aborting.wasErroring) {
      const aborted = Promise.resolve(this.#hooks.abort?.(aborting.reason));
      aborted.then(() => aborting.resolve(), aborting.reject);
      aborted.then(announce, announce);
    } else {
      aborting?.reject(this.error);
      announce();
    }
  }
}

/** A writer's hold on a stream. */
export class WriterLock {
  /** @type {Sink | undefined} */
  #sink;
  ready = new Deferred();
  closed = new Deferred();

  /** @param {Sink} sink */
  constructor(sink) {
    if (sink.lock) throw invalidState("WritableStream is locked");
    this.#sink = sink;
    sink.lock = this;
    if (sink.desiredSize === null) this.ready.reject(sink.error);
    else if (sink.desiredSize > 0 || sink.isClosing || sink.state === "closed")
      this.ready.resolve();
    if (sink.state === "closed") this.closed.resolve();
    if (sink.state === "errored") this.closed.reject(sink.error);
  }

  get sink() {
    if (!this.#sink) throw invalidState("Writer is not bound to a WritableStream");
    return this.#sink;
  }

  release() {
    if (!this.#sink) return;
    const error = invalidState("Writer has been released");
    this.ready = this.ready.asRejected(error);
    this.closed = this.closed.asRejected(error);
    this.#sink.lock = this.#sink = undefined;
  }
}
