// WritableStream, its writer and its controller: https://streams.spec.whatwg.org/#ws-class

import { invalidType } from "joke:errors";
import { WEB_STATUS } from "../../stream/status.js";
import { INSPECT, webInterface } from "../../support/classes.js";
import {
  dictionary,
  hook,
  INTERNAL,
  invalidRange,
  invalidState,
  readStrategy,
  requireInternal,
  show,
} from "./common.js";
import { Sink, WriterLock } from "./sink.js";

/** The inside of an argument that must be a stream. @type {(stream: unknown, name: string) => Sink} */
export let requireSink;

/** Turns an exception into a rejection, without the extra turns of an async function. @param {() => Promise<void>} action */
function rejecting(action) {
  try {
    return action();
  } catch (error) {
    return Promise.reject(error);
  }
}

export class WritableStream {
  #sink;

  static {
    requireSink = (/** @type {any} */ stream, name) => {
      if (Object(stream) === stream && #sink in stream) return stream.#sink;
      throw invalidType(name, "an instance of WritableStream", stream);
    };
  }

  /** @param {any} [underlying] @param {any} [strategy] */
  constructor(underlying = {}, strategy = undefined) {
    if (underlying === null) throw invalidType("sink", "of type object", underlying);
    if (dictionary(underlying, "sink").type !== undefined)
      throw invalidRange("type", underlying.type);
    const [abort, close, start, write] = ["abort", "close", "start", "write"].map((name) =>
      hook(underlying, "sink", name),
    );
    const makeController = (/** @type {Sink} */ sink) =>
      new WritableStreamDefaultController(INTERNAL, sink);
    this.#sink = new Sink(
      { abort, close, start, write },
      readStrategy(strategy, 1),
      makeController,
    );
  }

  get [WEB_STATUS]() {
    return this.#sink;
  }

  get locked() {
    return this.#sink.lock !== undefined;
  }

  #unlocked() {
    if (this.#sink.lock) throw invalidState("WritableStream is locked");
    return this.#sink;
  }

  abort(reason = undefined) {
    return rejecting(() => this.#unlocked().requestAbort(reason));
  }

  close() {
    return rejecting(() => this.#unlocked().close());
  }

  getWriter() {
    return new WritableStreamDefaultWriter(this);
  }

  /** @param {number} depth @param {object} options */
  [INSPECT](depth, options) {
    return show(this, depth, options, { locked: this.locked, state: this.#sink.state });
  }
}

export class WritableStreamDefaultWriter {
  #lock;

  /** @param {WritableStream} stream */
  constructor(stream) {
    this.#lock = new WriterLock(requireSink(stream, "stream"));
  }

  get closed() {
    return this.#lock.closed.promise;
  }

  get ready() {
    return this.#lock.ready.promise;
  }

  get desiredSize() {
    return this.#lock.sink.desiredSize;
  }

  write(chunk = undefined) {
    return rejecting(() => this.#lock.sink.write(chunk));
  }

  close() {
    return rejecting(() => this.#lock.sink.close());
  }

  abort(reason = undefined) {
    return rejecting(() => this.#lock.sink.requestAbort(reason));
  }

  releaseLock() {
    this.#lock.release();
  }
}

export class WritableStreamDefaultController {
  #sink;

  /** @param {unknown} token @param {Sink} sink */
  constructor(token = undefined, sink = undefined) {
    requireInternal(token);
    this.#sink = sink;
  }

  get signal() {
    return this.#sink.abortController.signal;
  }

  error(reason = undefined) {
    this.#sink.abort(reason);
  }
}

[WritableStream, WritableStreamDefaultWriter, WritableStreamDefaultController].forEach(
  webInterface,
);
