// ReadableStream and its readers: https://streams.spec.whatwg.org/#rs-class

import { codedTypeError, invalidType, invalidValue, outOfRange } from "joke:errors";
import { load } from "joke:host";
import { WEB_STATUS } from "../../stream/status.js";
import { ignore, INSPECT, webInterface } from "../../support/classes.js";
import { invalidThis } from "../../support/errors.js";
import { ByteSupply, requireView } from "./byte_supply.js";
import { dictionary, hook, invalidState, readStrategy, show } from "./common.js";
import { Lock, Source } from "./source.js";
import { ChunkSupply } from "./supply.js";

const AsyncIteratorPrototype = Object.getPrototypeOf(
  Object.getPrototypeOf(async function* () {}).prototype,
);

/** The inside of a stream, if the value is one. @type {(value: unknown) => Source | undefined} */
export let sourceOf;

/** @param {unknown} stream */
function ownSource(stream) {
  const source = sourceOf(stream);
  if (!source) throw invalidThis("ReadableStream");
  return source;
}

/** @param {unknown} stream @param {string} name */
function requireSource(stream, name) {
  const source = sourceOf(stream);
  if (!source) throw invalidType(name, "an instance of ReadableStream", stream);
  return source;
}

export class ReadableStream {
  #source = new Source();

  static {
    sourceOf = (/** @type {any} */ value) =>
      Object(value) === value && #source in value ? value.#source : undefined;
  }

  /** @param {any} [underlying] @param {any} [strategy] */
  constructor(underlying = {}, strategy = undefined) {
    if (underlying === null) throw invalidType("source", "of type object", underlying);
    const { autoAllocateChunkSize: automaticSize, type } = dictionary(underlying, "source");
    const [cancel, pull, start] = ["cancel", "pull", "start"].map((name) =>
      hook(underlying, "source", name),
    );
    if (type === undefined) {
      new ChunkSupply(this.#source, { cancel, pull, start }, readStrategy(strategy, 1));
      return;
    }
    if (`${type}` !== "bytes") throw invalidValue("source.type", "is invalid", type);
    if (strategy?.size !== undefined)
      throw outOfRange("strategy.size", "undefined for a stream of bytes", strategy.size);
    if (automaticSize !== undefined && !(automaticSize >= 1))
      throw invalidValue("source.autoAllocateChunkSize", "is invalid", automaticSize);
    new ByteSupply(
      this.#source,
      { cancel, pull, start },
      readStrategy(strategy, 0).highWaterMark,
      automaticSize,
    );
  }

  /** @param {any} iterable */
  static from(iterable) {
    const isAsync = typeof iterable?.[Symbol.asyncIterator] === "function";
    if (!isAsync && typeof iterable?.[Symbol.iterator] !== "function") {
      throw codedTypeError("ERR_ARG_NOT_ITERABLE", `${String(iterable)} must be iterable`);
    }
    const iterator = iterable[isAsync ? Symbol.asyncIterator : Symbol.iterator]();
    if (Object(iterator) !== iterator)
      throw invalidState("The iterator method must return an object");
    /** @param {any} step */
    const checked = (step) => {
      if (Object(step) !== step) throw invalidState("The iterator must give an object");
      return step;
    };
    const underlying = {
      async pull(controller) {
        const step = checked(await iterator.next());
        if (step.done) controller.close();
        else controller.enqueue(isAsync ? step.value : await step.value);
      },
      async cancel(reason) {
        if (iterator.return !== undefined && iterator.return !== null)
          checked(await iterator.return(reason));
      },
    };
    return new ReadableStream(underlying, { highWaterMark: 0 });
  }

  get [WEB_STATUS]() {
    return this.#source;
  }

  get locked() {
    return ownSource(this).lock !== undefined;
  }

  async cancel(reason = undefined) {
    if (ownSource(this).lock) throw invalidState("ReadableStream is locked");
    await this.#source.cancel(reason);
  }

  /** @param {{ mode?: string }} [options] @returns {any} */
  getReader(options = undefined) {
    ownSource(this);
    const { mode } = dictionary(options, "options");
    if (mode === undefined) return new ReadableStreamDefaultReader(this);
    if (`${mode}` !== "byob") throw invalidValue("options.mode", "is invalid", mode);
    return new ReadableStreamBYOBReader(this);
  }

  /** @param {{ readable: any, writable: any }} pair @param {object} [options] */
  pipeThrough(pair, options = undefined) {
    const source = ownSource(this);
    const { readable, writable } = pair ?? {};
    requireSource(readable, "transform.readable");
    load("web/streams/piping.js")
      .pipe(source, writable, "transform.writable", options)
      .catch(ignore);
    return readable;
  }

  /** @param {any} destination @param {object} [options] */
  async pipeTo(destination, options = undefined) {
    await load("web/streams/piping.js").pipe(ownSource(this), destination, "destination", options);
  }

  /** @returns {ReadableStream[]} */
  tee() {
    return load("web/streams/piping.js").tee(ownSource(this));
  }

  /** @param {{ preventCancel?: boolean }} [options] */
  values(options = undefined) {
    const source = ownSource(this);
    const { preventCancel } = dictionary(options, "options");
    return new ChunkIterator(new Lock(source), Boolean(preventCancel));
  }

  /** @param {number} depth @param {object} options */
  [INSPECT](depth, options) {
    const { state, supply } = this.#source;
    return show(this, depth, options, {
      locked: this.locked,
      state,
      supportsBYOB: supply instanceof ByteSupply,
    });
  }
}

class ChunkIterator {
  #lock;
  #keepsStream;
  /** The latest call, which the next one waits for. @type {Promise<any> | undefined} */
  #latest;

  /** @param {Lock} lock @param {boolean} keepsStream */
  constructor(lock, keepsStream) {
    this.#lock = lock;
    this.#keepsStream = keepsStream;
  }

  /** @param {() => Promise<IteratorResult<any>>} step */
  #inTurn(step) {
    return (this.#latest = this.#latest ? this.#latest.then(step, step) : step());
  }

  next() {
    return this.#inTurn(async () => {
      let result = { value: undefined, done: true };
      try {
        if (this.#lock.source) result = /** @type {any} */ (await this.#lock.read());
        return result;
      } finally {
        if (result.done) this.#lock.release();
      }
    });
  }

  /** @param {unknown} [value] */
  return(value) {
    return this.#inTurn(async () => {
      const cancelled =
        this.#lock.source && !this.#keepsStream ? this.#lock.cancel(value) : undefined;
      this.#lock.release();
      await cancelled;
      return { value, done: true };
    });
  }
}
Object.setPrototypeOf(ChunkIterator.prototype, AsyncIteratorPrototype);

export class ReadableStreamDefaultReader {
  #lock;

  /** @param {ReadableStream} stream */
  constructor(stream) {
    this.#lock = new Lock(requireSource(stream, "stream"));
  }

  get closed() {
    return this.#lock.closed.promise;
  }

  read() {
    return this.#lock.read();
  }

  cancel(reason = undefined) {
    return this.#lock.cancel(reason);
  }

  releaseLock() {
    this.#lock.release();
  }
}

export class ReadableStreamBYOBReader {
  #lock;

  /** @param {ReadableStream} stream */
  constructor(stream) {
    const source = requireSource(stream, "stream");
    if (!source.lock && !(source.supply instanceof ByteSupply))
      throw invalidValue("stream", "must be a byte stream", stream);
    this.#lock = new Lock(source, true);
  }

  get closed() {
    return this.#lock.closed.promise;
  }

  /** @param {any} view @param {{ min?: number }} [options] */
  async read(view, options = undefined) {
    requireView(view, "view");
    const { min = 1 } = dictionary(options, "options");
    if (view.byteLength === 0)
      throw invalidState("View or Viewed ArrayBuffer is zero-length or detached");
    if (!Number.isInteger(min) || min <= 0)
      throw invalidValue("options.min", "must be an integer above 0", min);
    if (min > (view.length ?? view.byteLength))
      throw outOfRange("options.min", "<= view.length", min);
    return this.#lock.read(view, min);
  }

  cancel(reason = undefined) {
    return this.#lock.cancel(reason);
  }

  releaseLock() {
    this.#lock.release();
  }
}

[ReadableStream, ReadableStreamDefaultReader, ReadableStreamBYOBReader].forEach(webInterface);
Object.defineProperty(ReadableStream.prototype, Symbol.asyncIterator, {
  value: ReadableStream.prototype.values,
  writable: true,
  configurable: true,
});
