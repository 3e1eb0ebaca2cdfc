// TransformStream: https://streams.spec.whatwg.org/#ts-class

import { INSPECT, webInterface } from "../../support/classes.js";
import {
  Deferred,
  dictionary,
  hook,
  INTERNAL,
  invalidRange,
  invalidState,
  readStrategy,
  requireInternal,
  show,
} from "./common.js";
import { ReadableStream, sourceOf } from "./readable.js";
import { requireSink, WritableStream } from "./writable.js";

/** What joins the two sides. */
class Junction {
  #hooks;
  #controller = new TransformStreamDefaultController(INTERNAL, this);
  /** Pending while the readable side wants nothing. */
  #demand = new Deferred();
  /** The one ending that runs: a flush, an abort or a cancellation. @type {Promise<void> | undefined} */
  #ending;

  /** @param {any} transformer @param {object} writableStrategy @param {object} readableStrategy */
  constructor(transformer, writableStrategy, readableStrategy) {
    const [cancel, flush, start, transform] = ["cancel", "flush", "start", "transform"].map(
      (name) => hook(transformer, "transformer", name),
    );
    const started = Promise.withResolvers();
    this.#hooks = { cancel, flush, transform };
    this.writable = new WritableStream(
      {
        start: () => started.promise,
        write: (chunk) => this.#write(chunk),
        close: () => (this.#ending ??= this.#flush()),
        abort: (reason) => (this.#ending ??= this.#abort(reason)),
      },
      writableStrategy,
    );
    this.readable = new ReadableStream(
      {
        start: () => started.promise,
        pull: () => void this.#demand.resolve(),
        cancel: (reason) => (this.#ending ??= this.#cancel(reason)),
      },
      readStrategy(readableStrategy, 0),
    );
    this.supply = sourceOf(this.readable).supply;
    this.sink = requireSink(this.writable, "writable");
    started.resolve(start?.(this.#controller));
  }

  get hasBackpressure() {
    return this.#demand.isPending;
  }

  /** @param {unknown} chunk */
  async #write(chunk) {
    if (this.hasBackpressure) await this.#demand.promise;
    if (this.sink.state === "erroring") throw this.sink.error;
    try {
      if (this.#ending) await this.#ending;
      else if (this.#hooks.transform) await this.#hooks.transform(chunk, this.#controller);
      else this.enqueue(chunk);
    } catch (error) {
      this.fail(error);
      throw error;
    }
  }

  /** @param {Promise<unknown> | undefined} work */
  async #finishReadable(work) {
    try {
      await work;
    } catch (error) {
      this.supply.fail(error);
      throw error;
    }
    if (this.supply.source.state === "errored") throw this.supply.source.error;
  }

  async #flush() {
    await this.#finishReadable(this.#hooks.flush?.(this.#controller));
    this.supply.close();
  }

  /** @param {unknown} reason */
  async #abort(reason) {
    await this.#finishReadable(this.#hooks.cancel?.(reason));
    this.supply.fail(reason);
  }

  /** @param {unknown} reason */
  async #cancel(reason) {
    try {
      await this.#hooks.cancel?.(reason);
    } catch (error) {
      this.#failWritable(error);
      throw error;
    }
    if (this.sink.state === "errored") throw this.sink.error;
    this.#failWritable(reason);
  }

  /** @param {unknown} reason */
  #failWritable(reason) {
    this.sink.abort(reason);
    this.#demand.resolve();
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    if (!this.supply.isOpen) throw invalidState("Unable to enqueue");
    try {
      this.supply.enqueue(chunk);
    } catch (error) {
      this.#failWritable(error);
      throw this.supply.source.error;
    }
    if (!this.supply.wantsMore && !this.hasBackpressure) this.#demand = new Deferred();
  }

  /** @param {unknown} reason */
  fail(reason) {
    this.supply.fail(reason);
    this.#failWritable(reason);
  }

  terminate() {
    this.supply.close();
    this.#failWritable(invalidState("TransformStream has been terminated"));
  }
}

export class TransformStream {
  #junction;

  /** @param {any} [transformer] @param {object} [writableStrategy] @param {object} [readableStrategy] */
  constructor(transformer = undefined, writableStrategy = undefined, readableStrategy = undefined) {
    const given = dictionary(transformer, "transformer");
    for (const name of ["readableType", "writableType"]) {
      if (given[name] !== undefined) throw invalidRange(`transformer.${name}`, given[name]);
    }
    this.#junction = new Junction(given, writableStrategy, readableStrategy);
  }

  get readable() {
    return this.#junction.readable;
  }

  get writable() {
    return this.#junction.writable;
  }

  /** @param {number} depth @param {object} options */
  [INSPECT](depth, options) {
    const { readable, writable, hasBackpressure } = this.#junction;
    return show(this, depth, options, { readable, writable, backpressure: hasBackpressure });
  }
}

export class TransformStreamDefaultController {
  #junction;

  /** @param {unknown} token @param {Junction} junction */
  constructor(token = undefined, junction = undefined) {
    requireInternal(token);
    this.#junction = junction;
  }

  get desiredSize() {
    return this.#junction.supply.desiredSize;
  }

  enqueue(chunk = undefined) {
    this.#junction.enqueue(chunk);
  }

  error(reason = undefined) {
    this.#junction.fail(reason);
  }

  terminate() {
    this.#junction.terminate();
  }
}

[TransformStream, TransformStreamDefaultController].forEach(webInterface);
