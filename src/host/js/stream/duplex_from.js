// Duplex streams made from other things: `Duplex.from`, `compose` and `duplexPair`.

import { invalidType, invalidValue } from "joke:errors";
import { nextTick } from "joke:host";
import { AbortError, abortError, missingArguments } from "../support/errors.js";
import { destroyAny } from "./abort.js";
import { Duplex } from "./duplex.js";
import { finished } from "./finished.js";
import { readableFrom } from "./iteration.js";
import { invalidReturn, runPipeline } from "./pipeline.js";
import { Readable } from "./readable.js";
import * as status from "./status.js";
import { Writable } from "./writable.js";

/** A duplex that reads from one stream and writes to another. Either may be missing. */
class Joined extends Duplex {
  #source;
  #sink;
  /** @type {Function | undefined} */
  #afterDrain;
  /** @type {Function | undefined} */
  #afterFinish;
  #wantsData = false;

  /** @param {any} source @param {any} sink */
  constructor(source, sink) {
    const readable = Boolean(status.isReadable(source));
    const writable = Boolean(status.isWritable(sink));
    super({
      readable,
      writable,
      readableObjectMode: source?.readableObjectMode,
      writableObjectMode: sink?.writableObjectMode,
    });
    this.#source = source;
    this.#sink = sink;
    if (writable) {
      finished(sink, { readable: false }, (error) =>
        error ? this.destroy(error) : this.#afterFinish?.(),
      );
      sink.on("drain", () => {
        const callback = this.#afterDrain;
        this.#afterDrain = undefined;
        callback?.();
      });
    }
    if (readable) {
      finished(source, { writable: false }, (error) => error && this.destroy(error));
      source.on("readable", () => this.#forward());
      source.on("end", () => this.push(null));
    }
  }

  _read() {
    this.#wantsData = true;
    this.#forward();
  }

  #forward() {
    while (this.#wantsData) {
      const chunk = this.#source.read();
      if (chunk === null) return;
      if (!this.push(chunk)) this.#wantsData = false;
    }
  }

  /** @param {unknown} chunk @param {string} encoding @param {Function} callback */
  _write(chunk, encoding, callback) {
    if (this.#sink.write(chunk, encoding)) callback();
    else this.#afterDrain = callback;
  }

  /** @param {Function} callback */
  _final(callback) {
    this.#afterFinish = callback;
    this.#sink.end();
  }

  /** @param {unknown} reason @param {Function} callback */
  _destroy(reason, callback) {
    const isComplete = this.readableEnded && this.writableFinished;
    const error = reason ?? (isComplete ? null : new AbortError());
    if (error) [this.#sink, this.#source].forEach((stream) => destroyAny(stream, error));
    callback(error);
  }
}

/** Hands what is written to a duplex over to a function, as an async iterable. */
class Inbox {
  /** @type {PromiseWithResolvers<{ chunk?: unknown, isEnd?: boolean, callback: Function }>} */
  #next = Promise.withResolvers();
  controller = new AbortController();

  /** @param {{ chunk?: unknown, isEnd?: boolean, callback: Function }} message */
  send(message) {
    this.#next.resolve(message);
  }

  async *chunks() {
    const { signal } = this.controller;
    for (;;) {
      const { chunk, isEnd, callback } = await this.#next.promise;
      this.#next = Promise.withResolvers();
      nextTick(callback);
      if (isEnd) return;
      if (signal.aborted) throw abortError(signal);
      yield chunk;
    }
  }

  abort() {
    this.controller.abort();
    this.send({ callback() {} });
  }
}

/** @param {Function} body @param {string} name */
function fromFunction(body, name) {
  const inbox = new Inbox();
  const output = body(inbox.chunks(), { signal: inbox.controller.signal });
  if (status.isNodeStream(output) && status.hasWritableSide(output)) return output;
  const write = (chunk, _encoding, callback) => inbox.send({ chunk, callback });

  if (status.isIterable(output)) {
    const final = (callback) => inbox.send({ isEnd: true, callback });
    const duplex = readableFrom(Duplex, output, { objectMode: true, write, final });
    const closeIterator = duplex._destroy;
    duplex._destroy = (error, callback) => {
      // The function may be waiting for input, which would keep it from closing.
      inbox.abort();
      closeIterator(error, callback);
    };
    return duplex;
  }

  const then = output?.then;
  if (typeof then !== "function")
    throw invalidReturn("Iterable, AsyncIterable or AsyncFunction", name, output);
  const completion = then.call(output, (result) => {
    if (result !== undefined && result !== null) throw invalidReturn("nully", "body", result);
  });
  const duplex = new Duplex({
    objectMode: true,
    readable: false,
    write,
    final(callback) {
      inbox.send({ isEnd: true, callback() {} });
      completion.then(
        () => nextTick(callback),
        (error) => nextTick(callback, error),
      );
    },
    destroy(error, callback) {
      inbox.abort();
      callback(error);
    },
  });
  completion.catch((error) => destroyAny(duplex, error));
  return duplex;
}

/** @param {any} thenable @param {Function} then */
function fromPromise(thenable, then) {
  const duplex = new Duplex({ objectMode: true, writable: false, read() {} });
  const deliver = (/** @type {unknown} */ value) => {
    if (value !== undefined && value !== null) duplex.push(value);
    duplex.push(null);
  };
  then.call(thenable, deliver, (/** @type {unknown} */ error) => destroyAny(duplex, error));
  return duplex;
}

/** @param {any} body @param {string} name @returns {any} */
export function duplexFrom(body, name) {
  if (status.isNodeStream(body)) {
    const isDuplex =
      typeof body.pipe === "function" && body._readableState && typeof body.write === "function";
    if (isDuplex) return body;
    return new Joined(
      status.hasReadableSide(body) ? body : undefined,
      status.hasWritableSide(body) ? body : undefined,
    );
  }
  if (status.isWebReadable(body)) return new Joined(Readable.fromWeb(body), undefined);
  if (status.isWebWritable(body)) return new Joined(undefined, Writable.fromWeb(body));
  if (typeof body === "function") return fromFunction(body, name);
  if (body instanceof Blob) return duplexFrom(body.arrayBuffer(), name);
  if (status.isIterable(body))
    return readableFrom(Duplex, body, { objectMode: true, writable: false });
  if (typeof body?.readable === "object" || typeof body?.writable === "object") {
    const { readable, writable } = body;
    return new Joined(
      !readable || status.hasReadableSide(readable) ? readable : duplexFrom(readable, name),
      !writable || status.hasWritableSide(writable) ? writable : duplexFrom(writable, name),
    );
  }
  const then = body?.then;
  if (typeof then === "function") return fromPromise(body, then);
  const kinds =
    "Blob, ReadableStream, WritableStream, Stream, Iterable, AsyncIterable, Function, { readable, writable } pair, or Promise";
  throw invalidType(name, `an instance of ${kinds}`, body);
}

/** @param {any[]} given */
export function compose(...given) {
  if (given.length === 0) throw missingArguments("streams");
  if (given.length === 1) return duplexFrom(given[0], "body");
  const last = given.length - 1;
  const stages = given.map((stage, index) => {
    const isWeb = status.isWebStream(stage) || status.isWebPair(stage);
    const isOuterFunction = typeof stage === "function" && (index === 0 || index === last);
    const stream = isWeb || isOuterFunction ? duplexFrom(stage, "body") : stage;
    if (!status.isNodeStream(stream)) return stream;
    if (index < last && !status.isReadable(stream))
      throw invalidValue(`streams[${index}]`, "must be readable", stage);
    if (index > 0 && !status.isWritable(stream))
      throw invalidValue(`streams[${index}]`, "must be writable", stage);
    return stream;
  });
  const tail = runPipeline(stages, (error) => {
    if (error || (!composed.readable && !composed.writable)) composed.destroy(error);
  });
  const composed = new Joined(tail, stages[0]);
  if (!status.isReadable(tail) && composed.writable) {
    // Nothing shows that the last stage is done but this stream's `finish`.
    composed._final = (callback) => {
      stages[0].end();
      finished(tail, callback);
    };
  }
  return composed;
}

/** One end of a pair, which reads what the other is given. */
class PairEnd extends Duplex {
  /** @type {PairEnd} */
  #other;
  /** The callback of the other end's write, which waits for this end to read. @type {Function | undefined} */
  #heldWrite;

  /** @param {object} [options] */
  static makePair(options) {
    const pair = [new PairEnd(options), new PairEnd(options)];
    pair[0].#other = pair[1];
    pair[1].#other = pair[0];
    return pair;
  }

  _read() {
    const callback = this.#heldWrite;
    this.#heldWrite = undefined;
    callback?.();
  }

  /** @param {any} chunk @param {string} _encoding @param {Function} callback */
  _write(chunk, _encoding, callback) {
    if (chunk.length === 0 && !this.writableObjectMode) {
      nextTick(callback);
      return;
    }
    this.#other.#heldWrite = callback;
    this.#other.push(chunk);
  }

  /** @param {Function} callback */
  _final(callback) {
    this.#other.on("end", callback);
    this.#other.push(null);
  }

  /** @param {unknown} error @param {Function} callback */
  _destroy(error, callback) {
    const other = this.#other;
    nextTick(() => {
      if (error) other.destroy();
      else if (!other.destroyed) other.push(null);
    });
    callback(error);
  }
}

/** @param {object} [options] */
export function duplexPair(options) {
  return PairEnd.makePair(options);
}
