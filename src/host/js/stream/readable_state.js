// The readable side of a stream: what waits to be read, and when to ask `_read` for more.

import { codedError, outOfRange } from "joke:errors";
import { load, nextTick } from "joke:host";
import { countListeners } from "../events/emitter.js";
import { Queue } from "../support/queue.js";
import { fail } from "./lifecycle.js";
import { asBuffer, invalidChunk, Side } from "./side.js";

const LARGEST_READ = 2 ** 30;

export class ReadableState extends Side {
  #stream;
  #chunks = new Queue();
  /** The streams that this one is piped to. @type {any[]} */
  pipes = [];
  /** Those of them that have asked for a pause: one or `null`, and a Set once there are several pipes. @type {any} */
  awaitDrainWriters = null;
  /** `null` until something consumes the stream or pauses it. @type {boolean | null} */
  flowing = null;
  /** Whether `pause` was called since `resume`, which a `readable` listener does not change. */
  paused = false;
  /** False if the script has closed this side. @type {boolean | undefined} */
  readable = undefined;
  /** Whether `null` has been pushed. */
  ended = false;
  endEmitted = false;
  dataEmitted = false;
  /** Whether `_read` has been called and has yet to push. */
  reading = false;
  readingMore = false;
  resumeScheduled = false;
  /** Whether the consumer has come up short, and waits for a `readable` event. */
  needReadable = false;
  emittedReadable = false;
  readableListening = false;
  /** @type {any} */
  decoder = null;
  /** @type {string | null} */
  encoding = null;

  /** @param {any} options @param {any} stream @param {boolean} [isDuplex] */
  constructor(options, stream, isDuplex) {
    super(options, isDuplex ? "readable" : undefined);
    this.#stream = stream;
    if (options?.encoding) this.setEncoding(options.encoding);
  }

  get buffer() {
    return this.#chunks.toArray();
  }

  get pipesCount() {
    return this.pipes.length;
  }

  /** @param {string} encoding */
  setEncoding(encoding) {
    const { StringDecoder } = load("string_decoder.js");
    this.decoder = new StringDecoder(encoding);
    this.encoding = this.decoder.encoding;
    const text = this.#chunks
      .takeAll()
      .map((chunk) => this.decoder.write(chunk))
      .join("");
    if (text !== "") this.#chunks.push(text);
    this.length = text.length;
  }

  /** @param {any} given @param {string} [encoding] @returns {boolean} Whether more is wanted. */
  push(given, encoding) {
    if (given === null) {
      this.reading = false;
      this.#finish();
      return false;
    }
    let chunk = this.objectMode ? given : this.#toChunk(given, encoding, false);
    if (chunk === null) return false;
    if (this.objectMode || chunk.length > 0) {
      if (this.ended) {
        fail(this.#stream, codedError("ERR_STREAM_PUSH_AFTER_EOF", "stream.push() after EOF"));
        return false;
      }
      if (this.destroyed || this.errored) return false;
      if (this.decoder && !(this.objectMode && encoding)) chunk = this.decoder.write(chunk);
    }
    this.reading = false;
    if (this.objectMode || chunk.length > 0) this.#offer(chunk, false);
    this.#readAheadSoon();
    return this.#hasRoom();
  }

  /** @param {any} given @param {string} [encoding] */
  unshift(given, encoding) {
    if (given === null) return this.push(null);
    const chunk = this.objectMode ? given : this.#toChunk(given, encoding, true);
    if (chunk === null) return false;
    if (!this.objectMode && chunk.length === 0) return this.#hasRoom();
    if (this.endEmitted) {
      fail(
        this.#stream,
        codedError("ERR_STREAM_UNSHIFT_AFTER_END_EVENT", "stream.unshift() after end event"),
      );
      return false;
    }
    if (this.destroyed || this.errored) return false;
    this.#offer(chunk, true);
    this.#readAheadSoon();
    return this.#hasRoom();
  }

  #hasRoom() {
    return !this.ended && (this.length < this.highWaterMark || this.length === 0);
  }

  /**
   * Text stays text if it is already in the stream's encoding. Gives `null` after failing the stream.
   * @param {any} given @param {string | undefined} encoding @param {boolean} skipsDecoder
   */
  #toChunk(given, encoding, skipsDecoder) {
    if (typeof given === "string") {
      const source = encoding || this.defaultEncoding;
      if (source === this.encoding) return given;
      const bytes = Buffer.from(given, source);
      return skipsDecoder && this.encoding ? bytes.toString(this.encoding) : bytes;
    }
    if (given instanceof Buffer) return given;
    if (ArrayBuffer.isView(given)) return asBuffer(given);
    if (given === undefined) return "";
    fail(this.#stream, invalidChunk(given));
    return null;
  }

  /** Hands a chunk straight to a consumer that is ready for it, or else keeps it. @param {any} chunk @param {boolean} isFirst */
  #offer(chunk, isFirst) {
    if (
      this.flowing &&
      this.length === 0 &&
      !this.sync &&
      countListeners(this.#stream, "data") > 0
    ) {
      this.#deliver(chunk);
      return;
    }
    this.length += this.objectMode ? 1 : chunk.length;
    if (isFirst) this.#chunks.unshift(chunk);
    else this.#chunks.push(chunk);
    if (this.needReadable) this.announceSoon();
  }

  /** @param {any} chunk */
  #deliver(chunk) {
    if (this.awaitDrainWriters instanceof Set) this.awaitDrainWriters.clear();
    else this.awaitDrainWriters = null;
    this.dataEmitted = true;
    this.#stream.emit("data", chunk);
  }

  #finish() {
    if (this.ended) return;
    const rest = this.decoder?.end();
    if (rest) {
      this.#chunks.push(rest);
      this.length += this.objectMode ? 1 : rest.length;
    }
    this.ended = true;
    if (this.sync) {
      this.announceSoon();
    } else {
      this.needReadable = false;
      this.emittedReadable = true;
      this.#announce();
    }
  }

  /** Has a `readable` event come on the next tick, unless one is on its way. */
  announceSoon() {
    this.needReadable = false;
    if (this.emittedReadable) return;
    this.emittedReadable = true;
    nextTick(() => this.#announce());
  }

  #announce() {
    if (!this.destroyed && !this.errored && (this.length > 0 || this.ended)) {
      this.#stream.emit("readable");
      this.emittedReadable = false;
    }
    if (!this.flowing && !this.ended && this.length <= this.highWaterMark) this.needReadable = true;
    this.flow();
  }

  flow() {
    while (this.flowing && this.#stream.read() !== null);
  }

  afterConstruct() {
    if (this.needReadable) this.#readAheadSoon();
  }

  #readAheadSoon() {
    if (this.readingMore || this.reading || !this.constructed) return;
    this.readingMore = true;
    nextTick(() => this.#readAhead());
  }

  /** Fills the buffer for as long as `_read` answers at once. */
  #readAhead() {
    while (
      !this.ended &&
      !this.reading &&
      (this.length < this.highWaterMark || (this.flowing && this.length === 0))
    ) {
      const before = this.length;
      this.#stream.read(0);
      if (this.length === before) break;
    }
    this.readingMore = false;
  }

  /** @param {number} wanted `NaN` for whatever there is. */
  read(wanted) {
    if (wanted > this.highWaterMark) {
      if (wanted > LARGEST_READ) throw outOfRange("size", "<= 1GiB", wanted);
      this.highWaterMark = 2 ** Math.ceil(Math.log2(wanted));
    }
    if (wanted !== 0) this.emittedReadable = false;
    // `read(0)` on a full buffer only prompts the event.
    const isFull = this.length > 0 && this.length >= this.highWaterMark;
    if (wanted === 0 && this.needReadable && (isFull || this.ended)) {
      if (this.length === 0) this.#endSoon();
      else this.announceSoon();
      return null;
    }

    let count = this.#available(wanted);
    if (count === 0 && this.ended) {
      if (this.length === 0) this.#endSoon();
      return null;
    }
    if (this.#shouldRefill(count)) {
      this.#refill();
      if (!this.reading) count = this.#available(wanted);
    }
    const chunk = count > 0 ? this.#take(count) : null;
    if (chunk === null && this.length <= this.highWaterMark) this.needReadable = true;
    if (this.length === 0) {
      if (!this.ended) this.needReadable = true;
      else if (wanted !== count) this.#endSoon();
    }
    if (chunk !== null && !this.errorEmitted && !this.closeEmitted) this.#deliver(chunk);
    return chunk;
  }

  /** How much a read of this size gets now. @param {number} wanted */
  #available(wanted) {
    if (wanted <= 0 || this.length === 0) return 0;
    if (this.objectMode) return 1;
    if (wanted <= this.length) return wanted;
    if (wanted > this.length) return this.ended ? this.length : 0;
    // Text that is being pulled comes whole. Otherwise chunks keep their bounds, and are not copied.
    return this.decoder && !this.flowing ? this.length : this.#chunks.peek().length;
  }

  /** @param {number} leaving */
  #shouldRefill(leaving) {
    if (this.ended || this.reading || this.destroyed || this.errored || !this.constructed)
      return false;
    return this.needReadable || this.length === 0 || this.length - leaving < this.highWaterMark;
  }

  #refill() {
    this.reading = this.sync = true;
    if (this.length === 0) this.needReadable = true;
    try {
      this.#stream._read(this.highWaterMark);
    } catch (error) {
      fail(this.#stream, error);
    }
    this.sync = false;
  }

  /** @param {number} count */
  #take(count) {
    this.length -= count;
    if (this.objectMode || this.#chunks.peek().length === count) return this.#chunks.shift();
    const parts = [];
    for (let missing = count; missing > 0;) {
      let part = this.#chunks.shift();
      if (part.length > missing) {
        this.#chunks.unshift(part.slice(missing));
        part = part.slice(0, missing);
      }
      parts.push(part);
      missing -= part.length;
    }
    if (parts.length === 1) return parts[0];
    return this.decoder ? parts.join("") : Buffer.concat(parts, count);
  }

  #endSoon() {
    if (!this.endEmitted) nextTick(() => this.#emitEnd());
  }

  #emitEnd() {
    // The consumer may have put something back meanwhile.
    if (this.errored || this.closeEmitted || this.endEmitted || this.length > 0) return;
    const stream = this.#stream;
    this.endEmitted = true;
    stream.emit("end");
    if (stream.writable && stream.allowHalfOpen === false) {
      nextTick(() => {
        if (stream.writable) stream.end();
      });
    } else if (this.autoDestroy) {
      const other = stream._writableState;
      if (!other || (other.autoDestroy && (other.finished || other.writable === false)))
        stream.destroy();
    }
  }

  resume() {
    if (!this.flowing) {
      // A `readable` listener keeps control of the flow.
      this.flowing = !this.readableListening;
      if (!this.resumeScheduled) nextTick(() => this.#startFlowing());
      this.resumeScheduled = true;
    }
    this.paused = false;
  }

  #startFlowing() {
    if (!this.reading) this.#stream.read(0);
    this.resumeScheduled = false;
    this.#stream.emit("resume");
    this.flow();
    if (this.flowing && !this.reading) this.#stream.read(0);
  }

  pause() {
    if (this.flowing !== false) {
      this.flowing = false;
      this.#stream.emit("pause");
    }
    this.paused = true;
  }

  /** Listening for `data` or `readable` is what chooses a stream's mode. @param {string | symbol} event */
  noteListener(event) {
    if (event === "data") {
      this.readableListening = countListeners(this.#stream, "readable") > 0;
      if (this.flowing !== false) this.#stream.resume();
    } else if (event === "readable" && !this.endEmitted && !this.readableListening) {
      this.readableListening = this.needReadable = true;
      this.flowing = this.emittedReadable = false;
      if (this.length > 0) this.announceSoon();
      else if (!this.reading) nextTick(() => this.#stream.read(0));
    }
  }

  /** On the next tick, since `once` removes a listener that is often added again straight away. */
  noteRemovedReadableListener() {
    nextTick(() => {
      this.readableListening = countListeners(this.#stream, "readable") > 0;
      if (this.resumeScheduled && !this.paused) this.flowing = true;
      else if (countListeners(this.#stream, "data") > 0) this.#stream.resume();
      else if (!this.readableListening) this.flowing = null;
    });
  }
}
