// The inside of a ReadableStream and of its readers: https://streams.spec.whatwg.org/#rs-model

import { ignore } from "../../support/classes.js";
import { Queue } from "../../support/queue.js";
import { Deferred, invalidState } from "./common.js";

/** @typedef {{ chunk(value: any): void, close(value?: any): void, error(reason: unknown): void }} ReadRequest */

export class Source {
  /** @type {"readable" | "closed" | "errored"} */
  state = "readable";
  /** @type {unknown} */
  error;
  isDisturbed = false;
  /** @type {Lock | undefined} */
  lock;
  /** Holds the chunks and pulls for more. @type {any} */
  supply;
  #ending = new Deferred();

  get closed() {
    return this.#ending.promise;
  }

  get waitingReads() {
    return this.lock?.requests.size ?? 0;
  }

  /** @param {unknown} reason */
  abort(reason) {
    this.supply.fail(reason);
  }

  /** @param {unknown} reason @returns {Promise<void>} */
  cancel(reason) {
    this.isDisturbed = true;
    if (this.state === "closed") return Promise.resolve();
    if (this.state === "errored") return Promise.reject(this.error);
    this.close();
    for (const request of this.lock?.requests.takeAll() ?? []) request.close(undefined);
    return this.supply.cancel(reason).then(ignore);
  }

  close() {
    this.state = "closed";
    this.#ending.resolve();
    this.lock?.closed.resolve();
    // A read into a view ends only when the source gives the view back.
    if (this.lock?.bringsBuffers === false)
      this.lock.requests.takeAll().forEach((request) => request.close());
  }

  /** @param {unknown} reason */
  fail(reason) {
    this.state = "errored";
    this.error = reason;
    this.#ending.reject(reason);
    this.lock?.fail(reason);
  }
}

/** A reader's hold on a stream. */
export class Lock {
  /** @type {Source | undefined} */
  source;
  /** @type {Queue<ReadRequest>} */
  requests = new Queue();
  closed = new Deferred();

  /** @param {Source} source @param {boolean} bringsBuffers */
  constructor(source, bringsBuffers = false) {
    if (source.lock) throw invalidState("ReadableStream is locked");
    this.source = source;
    this.bringsBuffers = bringsBuffers;
    source.lock = this;
    if (source.state === "closed") this.closed.resolve();
    if (source.state === "errored") this.closed.reject(source.error);
  }

  /** @param {ReadRequest} request @param {ArrayBufferView} [view] @param {number} [least] */
  request(request, view, least) {
    const { source } = this;
    source.isDisturbed = true;
    if (source.state === "errored") request.error(source.error);
    else if (view) source.supply.serveInto(view, least, request);
    else if (source.state === "closed") request.close();
    else source.supply.serve(request);
  }

  /** @param {ArrayBufferView} [view] @param {number} [least] @returns {Promise<IteratorResult<any>>} */
  read(view, least) {
    if (!this.source) return Promise.reject(invalidState("The reader is not attached to a stream"));
    return new Promise((resolve, error) => {
      const chunk = (/** @type {unknown} */ value) => resolve({ value, done: false });
      this.request({ chunk, close: (value) => resolve({ value, done: true }), error }, view, least);
    });
  }

  /** @param {unknown} reason */
  cancel(reason) {
    return (
      this.source?.cancel(reason) ??
      Promise.reject(invalidState("The reader is not attached to a stream"))
    );
  }

  /** @param {unknown} reason */
  fail(reason) {
    this.closed = this.closed.asRejected(reason);
    for (const request of this.requests.takeAll()) request.error(reason);
  }

  release() {
    if (!this.source) return;
    this.source.supply.release();
    this.source.lock = this.source = undefined;
    this.fail(invalidState("Reader released"));
  }
}
