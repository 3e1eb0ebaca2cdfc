// The writable side of a stream: the writes that wait their turn, and the steps to `finish`.

import { codedError } from "joke:errors";
import { nextTick } from "joke:host";
import { unknownEncoding } from "../support/errors.js";
import { Queue } from "../support/queue.js";
import { alreadyDestroyed, calledBackTwice, fail, recordError } from "./lifecycle.js";
import { asBuffer, invalidChunk, nullChunk, Side } from "./side.js";

/** @typedef {(error?: unknown) => void} Callback */
/** @typedef {{ chunk: any, encoding: string, callback?: Callback }} Request */

export class WritableState extends Side {
  #stream;
  /** @type {Queue<Request>} */
  #waiting = new Queue();
  /** The callbacks of `end`. @type {Callback[]} */
  #endCallbacks = [];
  /** The size and the callback of the write in progress. */
  #sizeInProgress = 0;
  /** @type {Callback | undefined} */
  #callbackInProgress;
  /** The callbacks of writes that were done at once, which share the next tick. @type {(Callback | undefined)[] | undefined} */
  #doneThisTick;
  #isFlushing = false;
  /** What `_write` calls. @type {Callback} */
  onwrite = (error) => this.#completeWrite(error);
  /** False if the script has closed this side. @type {boolean | undefined} */
  writable = undefined;
  writing = false;
  corked = 0;
  needDrain = false;
  /** How many callbacks must come before `finish`. */
  pendingcb = 0;
  ending = false;
  ended = false;
  finalCalled = false;
  prefinished = false;
  finished = false;

  /** @param {any} options @param {any} stream @param {boolean} [isDuplex] */
  constructor(options, stream, isDuplex) {
    super(options, isDuplex ? "writable" : undefined);
    this.#stream = stream;
    this.decodeStrings = options?.decodeStrings !== false;
  }

  getBuffer() {
    return this.#waiting.toArray();
  }

  get bufferedRequestCount() {
    return this.#waiting.size;
  }

  /**
   * @param {any} given @param {string | undefined} named @param {Callback} [callback]
   * @returns {boolean | Error} Whether more is wanted, or why the chunk was refused.
   */
  write(given, named, callback) {
    if (given === null) throw nullChunk();
    let chunk = given;
    let encoding = named;
    if (!this.objectMode) {
      if (!encoding) encoding = this.defaultEncoding;
      else if (encoding !== "buffer" && !Buffer.isEncoding(encoding))
        throw unknownEncoding(encoding);
      if (typeof given !== "string") {
        if (!(given instanceof Buffer) && !ArrayBuffer.isView(given)) throw invalidChunk(given);
        chunk = asBuffer(given);
        encoding = "buffer";
      } else if (this.decodeStrings) {
        chunk = Buffer.from(given, encoding);
        encoding = "buffer";
      }
    }
    if (this.ending || this.destroyed) return this.#refuse(callback);

    const size = this.#sizeOf(chunk);
    this.pendingcb++;
    this.length += size;
    if (this.writing || this.corked > 0 || this.errored || !this.constructed) {
      this.#waiting.push({ chunk, encoding, callback });
    } else {
      this.#start(size, callback);
      this.#stream._write(chunk, encoding, this.onwrite);
      this.sync = false;
    }
    const hasRoom = this.length < this.highWaterMark || this.length === 0;
    if (!hasRoom) this.needDrain = true;
    return hasRoom && !this.errored && !this.destroyed;
  }

  /** @param {Callback} [callback] */
  #refuse(callback) {
    const error = this.ending
      ? codedError("ERR_STREAM_WRITE_AFTER_END", "write after end")
      : alreadyDestroyed("write");
    if (callback) nextTick(callback, error);
    fail(this.#stream, error, true);
    return error;
  }

  /** @param {any} chunk @returns {number} */
  #sizeOf(chunk) {
    return this.objectMode ? 1 : chunk.length;
  }

  /** @param {number} size @param {Callback} [callback] */
  #start(size, callback) {
    this.#sizeInProgress = size;
    this.#callbackInProgress = callback;
    this.writing = this.sync = true;
  }

  /** @param {unknown} error */
  #completeWrite(error) {
    if (!this.writing) {
      fail(this.#stream, calledBackTwice());
      return;
    }
    const { sync: wasImmediate } = this;
    const callback = this.#callbackInProgress;
    this.writing = false;
    this.length -= this.#sizeInProgress;
    this.#callbackInProgress = undefined;
    if (error) {
      recordError(this.#stream, error);
      if (wasImmediate) nextTick(() => this.#reportFailure(error, callback));
      else this.#reportFailure(error, callback);
      return;
    }
    if (this.#waiting.size > 0) this.flush();
    if (wasImmediate) this.#reportSoon(callback);
    else this.#report([callback]);
  }

  /** @param {Callback} [callback] */
  #reportSoon(callback) {
    if (!callback && !this.needDrain && !this.destroyed && !this.ending) {
      this.pendingcb--;
    } else if (this.#doneThisTick) {
      this.#doneThisTick.push(callback);
    } else {
      const callbacks = (this.#doneThisTick = [callback]);
      nextTick(() => {
        this.#doneThisTick = undefined;
        this.#report(callbacks);
      });
    }
  }

  /** @param {(Callback | undefined)[]} callbacks */
  #report(callbacks) {
    if (this.needDrain && this.length === 0 && !this.ending && !this.destroyed) {
      this.needDrain = false;
      this.#stream.emit("drain");
    }
    for (let index = 0; index < callbacks.length; index++) {
      const callback = callbacks[index];
      this.pendingcb--;
      callback?.(null);
    }
    if (this.destroyed) this.cancelWaiting();
    this.#finishIfDone(true);
  }

  /** @param {unknown} error @param {Callback} [callback] */
  #reportFailure(error, callback) {
    this.pendingcb--;
    callback?.(error);
    this.cancelWaiting();
    fail(this.#stream, error);
  }

  /** Tells the writes that never started, and those who wait for the end, why they will not come. */
  cancelWaiting() {
    if (this.writing) return;
    for (const { chunk, callback } of this.#waiting.takeAll()) {
      this.length -= this.#sizeOf(chunk);
      callback?.(this.errored ?? alreadyDestroyed("write"));
    }
    for (const callback of this.#endCallbacks.splice(0))
      callback(this.errored ?? alreadyDestroyed("end"));
  }

  beforeDestroy() {
    if (!this.destroyed && (this.#waiting.size > 0 || this.#endCallbacks.length > 0))
      nextTick(() => this.cancelWaiting());
  }

  afterConstruct() {
    this.flush();
    this.#finishIfDone(false);
  }

  /** Starts the writes that wait, if nothing holds them back. */
  flush() {
    if (this.writing || this.corked > 0 || this.#isFlushing || this.destroyed || !this.constructed)
      return;
    this.#isFlushing = true;
    if (this.#waiting.size > 1 && this.#stream._writev)
      this.#writeTogether(this.#waiting.takeAll());
    while (this.#waiting.size > 0 && !this.writing && !this.destroyed && !this.errored) {
      const { chunk, encoding, callback } = this.#waiting.shift();
      this.#start(this.#sizeOf(chunk), callback);
      this.#stream._write(chunk, encoding, this.onwrite);
      this.sync = false;
    }
    this.#isFlushing = false;
  }

  /** @param {Request[]} requests */
  #writeTogether(requests) {
    const callbacks = requests.map((request) => request.callback);
    this.pendingcb -= requests.length - 1;
    this.#start(this.length, (error) => callbacks.forEach((callback) => callback?.(error)));
    const allBuffers = requests.every((request) => request.encoding === "buffer");
    this.#stream._writev(Object.assign(requests, { allBuffers }), this.onwrite);
    this.sync = false;
  }

  /** @param {any} chunk @param {string | undefined} encoding @param {Callback} [callback] */
  end(chunk, encoding, callback) {
    const written = chunk === null || chunk === undefined ? true : this.write(chunk, encoding);
    let error = typeof written === "boolean" ? undefined : written;
    if (this.corked > 0) {
      this.corked = 1;
      this.#stream.uncork();
    }
    if (!error && !this.ending && !this.errored && !this.destroyed) {
      this.ending = true;
      this.#finishIfDone(true);
      this.ended = true;
    } else if (this.finished) {
      error ??= codedError(
        "ERR_STREAM_ALREADY_FINISHED",
        "Cannot call end after a stream was finished",
      );
    } else if (this.destroyed) {
      error ??= alreadyDestroyed("end");
    }
    if (!callback) return;
    if (error || this.errored || this.finished) nextTick(callback, error ?? this.errored);
    else this.#endCallbacks.push(callback);
  }

  #isDone() {
    const isIdle =
      this.constructed && !this.writing && this.length === 0 && this.#waiting.size === 0;
    const isSound = !this.destroyed && !this.errored && !this.errorEmitted && !this.closeEmitted;
    return this.ending && !this.finished && isIdle && isSound;
  }

  /** Runs `_final`, and then emits `finish`, once nothing is left to write. @param {boolean} waitsForTick */
  #finishIfDone(waitsForTick) {
    if (!this.ending || !this.#isDone()) return;
    if (!this.finalCalled) this.#runFinal();
    if (this.pendingcb > 0) return;
    if (waitsForTick) {
      this.pendingcb++;
      nextTick(() => (this.#isDone() ? this.#emitFinish() : this.pendingcb--));
    } else if (this.#isDone()) {
      this.pendingcb++;
      this.#emitFinish();
    }
  }

  #runFinal() {
    const stream = this.#stream;
    this.finalCalled = true;
    if (typeof stream._final !== "function") {
      this.#emitPrefinish();
      return;
    }
    let hasAnswered = false;
    /** @type {Callback} */
    const answer = (error) => {
      if (hasAnswered) {
        fail(stream, error ?? calledBackTwice());
        return;
      }
      hasAnswered = true;
      this.pendingcb--;
      if (error) {
        for (const callback of this.#endCallbacks.splice(0)) callback(error);
        fail(stream, error, this.sync);
      } else if (this.#isDone()) {
        this.#emitPrefinish();
        this.pendingcb++;
        nextTick(() => this.#emitFinish());
      }
    };
    this.sync = true;
    this.pendingcb++;
    try {
      stream._final(answer);
    } catch (error) {
      answer(error);
    }
    this.sync = false;
  }

  #emitPrefinish() {
    this.prefinished = true;
    this.#stream.emit("prefinish");
  }

  #emitFinish() {
    this.pendingcb--;
    this.finished = true;
    for (const callback of this.#endCallbacks.splice(0)) callback(null);
    this.#stream.emit("finish");
    const other = this.#stream._readableState;
    const isOtherDone =
      !other || (other.autoDestroy && (other.endEmitted || other.readable === false));
    if (this.autoDestroy && isOtherDone) this.#stream.destroy();
  }
}
