// The supply of a stream of bytes, which can fill a reader's own buffers:
// https://streams.spec.whatwg.org/#rbs-controller-class

import { codedRangeError, codedTypeError, invalidType } from "joke:errors";
import { isSharedArrayBuffer } from "joke:types";
import { webInterface } from "../../support/classes.js";
import { Queue } from "../../support/queue.js";
import { INTERNAL, invalidRange, invalidState, requireInternal } from "./common.js";
import { Supply, whileOpen } from "./supply.js";

/** @param {any} view @param {string} name */
export function requireView(view, name) {
  if (!ArrayBuffer.isView(view))
    throw invalidType(name, "an instance of Buffer, TypedArray, or DataView", view);
  if (isSharedArrayBuffer(view.buffer))
    throw codedTypeError(
      "ERR_INVALID_ARG_VALUE",
      `The argument '${name}' must not be backed by a SharedArrayBuffer`,
    );
}

/** A buffer that waits to be filled. */
class Target {
  filled = 0;

  /** @param {any} view Its buffer is taken over. @param {number} least In elements. */
  constructor(view, least) {
    this.View = view instanceof Buffer ? Uint8Array : view.constructor;
    this.elementSize = view.BYTES_PER_ELEMENT ?? 1;
    this.offset = view.byteOffset;
    this.length = view.byteLength;
    this.least = least * this.elementSize;
    /** Whether the reader that asked for it has gone. */
    this.isOrphan = false;
    /** @type {ArrayBuffer} */
    this.buffer = view.buffer.transfer();
  }

  get room() {
    return new Uint8Array(this.buffer, this.offset + this.filled, this.length - this.filled);
  }

  /** A copy of its last bytes, which it then forgets. @param {number} count */
  takeBack(count) {
    this.filled -= count;
    return this.room.slice(0, count);
  }

  toView() {
    return new this.View(this.buffer.transfer(), this.offset, this.filled / this.elementSize);
  }
}

export class ByteSupply extends Supply {
  /** @type {Queue<Uint8Array>} */
  #queue = new Queue();
  #queuedSize = 0;
  /** @type {Queue<Target>} */
  #targets = new Queue();
  #automaticSize;
  /** The request on offer to the script. @type {{ view: Uint8Array | null, request?: ReadableStreamBYOBRequest } | undefined} */
  #offer;

  /**
   * @param {import("./source.js").Source} source @param {import("./supply.js").Hooks} hooks
   * @param {number} highWaterMark @param {number} [automaticSize]
   */
  constructor(source, hooks, highWaterMark, automaticSize) {
    super(source, hooks, highWaterMark);
    this.#automaticSize = automaticSize;
    this.start(new ReadableByteStreamController(INTERNAL, this));
  }

  get queuedSize() {
    return this.#queuedSize;
  }

  get request() {
    if (!this.#offer && this.#targets.size > 0) {
      this.#offer = { view: this.#targets.peek().room };
      this.#offer.request = new ReadableStreamBYOBRequest(INTERNAL, this, this.#offer);
    }
    return this.#offer?.request ?? null;
  }

  #withdrawOffer() {
    if (this.#offer) this.#offer.view = null;
    this.#offer = undefined;
  }

  /** @param {Uint8Array} bytes */
  #keep(bytes) {
    if (bytes.length > 0) this.#queue.push(bytes);
    this.#queuedSize += bytes.length;
  }

  /** @param {import("./source.js").ReadRequest} request */
  serve(request) {
    if (this.#queuedSize > 0) {
      const bytes = this.#queue.shift();
      this.#queuedSize -= bytes.length;
      this.afterTaking(this.#queuedSize === 0);
      request.chunk(bytes);
      return;
    }
    if (this.#automaticSize) this.#targets.push(new Target(new Uint8Array(this.#automaticSize), 1));
    this.source.lock.requests.push(request);
    this.pullIfWanted();
  }

  /** @param {ArrayBufferView} view @param {number} least @param {import("./source.js").ReadRequest} request */
  serveInto(view, least, request) {
    const target = new Target(view, least);
    const isFirst = this.#targets.size === 0;
    if (isFirst && this.source.state === "closed") {
      request.close(target.toView());
    } else if (isFirst && this.#fill(target)) {
      this.afterTaking(this.#queuedSize === 0);
      request.chunk(target.toView());
    } else if (isFirst && this.isCloseRequested) {
      const error = invalidState("Partial read");
      this.fail(error);
      request.error(error);
    } else {
      this.#targets.push(target);
      this.source.lock.requests.push(request);
      if (isFirst) this.pullIfWanted();
    }
  }

  /** Moves queued bytes into a target, and says whether it has enough. @param {Target} target */
  #fill(target) {
    const most = target.filled + Math.min(this.#queuedSize, target.length - target.filled);
    const whole = most - (most % target.elementSize);
    const goal = whole >= target.least ? whole : most;
    while (target.filled < goal) {
      const bytes = this.#queue.shift();
      const count = Math.min(bytes.length, goal - target.filled);
      target.room.set(bytes.subarray(0, count));
      if (count < bytes.length) this.#queue.unshift(bytes.subarray(count));
      target.filled += count;
      this.#queuedSize -= count;
    }
    return whole >= target.least;
  }

  /** Answers as many reads as the queue can. @param {Target[]} ready Those that are already full. */
  #answerReads(ready = []) {
    const { lock } = this.source;
    while (
      lock?.bringsBuffers &&
      this.#targets.size > 0 &&
      this.#queuedSize > 0 &&
      this.#fill(this.#targets.peek())
    ) {
      ready.push(this.#targets.shift());
    }
    for (const target of ready) lock.requests.shift()?.chunk(target.toView());
    while (lock?.bringsBuffers === false && lock.requests.size > 0 && this.#queuedSize > 0) {
      this.#targets.shift();
      this.serve(lock.requests.shift());
    }
    this.pullIfWanted();
  }

  /** @param {ArrayBufferView} view */
  enqueue(view) {
    if (!this.isOpen) return;
    const { byteOffset, byteLength } = view;
    const bytes = new Uint8Array(
      /** @type {ArrayBuffer} */ (view.buffer).transfer(),
      byteOffset,
      byteLength,
    );
    const first = this.#targets.peek();
    if (first) {
      if (first.buffer.detached) throw invalidState("Destination ArrayBuffer is detached");
      this.#withdrawOffer();
      first.buffer = first.buffer.transfer();
      if (first.isOrphan) this.#keep(this.#targets.shift().takeBack(first.filled));
    }
    this.#keep(bytes);
    this.#answerReads();
  }

  /** @param {number} count @param {ArrayBufferView} [replacement] */
  respond(count, replacement) {
    const target = this.#targets.peek();
    const isClosed = this.source.state === "closed";
    if (isClosed !== (count === 0)) {
      throw replacement
        ? invalidState(isClosed ? "View is not zero-length" : "View is zero-length")
        : codedTypeError(
            "ERR_INVALID_ARG_VALUE",
            `The argument 'bytesWritten' is invalid. Received ${count}`,
          );
    }
    const isElsewhere =
      replacement &&
      (replacement.byteOffset !== target.offset + target.filled ||
        replacement.buffer.byteLength !== target.buffer.byteLength);
    if (isElsewhere || target.filled + count > target.length) {
      throw replacement
        ? invalidRange("view", replacement)
        : codedRangeError("ERR_INVALID_ARG_VALUE", "More bytes were written than the view holds");
    }
    target.buffer = /** @type {ArrayBuffer} */ (replacement?.buffer ?? target.buffer).transfer();
    target.filled += count;
    this.#withdrawOffer();
    if (isClosed) {
      const waiting = this.#targets.takeAll().filter((each) => !each.isOrphan);
      for (const each of waiting) this.source.lock?.requests.shift()?.close(each.toView());
    } else if (target.isOrphan) {
      this.#keep(this.#targets.shift().takeBack(target.filled));
      this.#answerReads();
    } else if (target.filled >= target.least) {
      this.#keep(this.#targets.shift().takeBack(target.filled % target.elementSize));
      this.#answerReads([target]);
    } else {
      this.pullIfWanted();
    }
  }

  close() {
    if (!this.isOpen) return;
    const first = this.#targets.peek();
    if (this.#queuedSize === 0 && first && first.filled % first.elementSize !== 0) {
      const error = invalidState("Partial read");
      this.fail(error);
      throw error;
    }
    this.isCloseRequested = true;
    if (this.#queuedSize === 0) this.finish();
  }

  discard() {
    super.discard();
    this.#withdrawOffer();
    this.#targets.takeAll();
    this.#queue.takeAll();
    this.#queuedSize = 0;
  }

  /** The script may already be writing into the first target, so that stays. */
  release() {
    const [first] = this.#targets.takeAll();
    if (first) this.#targets.push(Object.assign(first, { isOrphan: true }));
  }
}

export class ReadableStreamBYOBRequest {
  #supply;
  #offer;

  /** @param {unknown} token @param {ByteSupply} supply @param {{ view: Uint8Array | null }} offer */
  constructor(token = undefined, supply = undefined, offer = undefined) {
    requireInternal(token);
    this.#supply = supply;
    this.#offer = offer;
  }

  get view() {
    return this.#offer.view;
  }

  /** @param {ArrayBufferView} view */
  #requireLive(view) {
    if (this.#offer.view === null) throw invalidState("This BYOB request has been invalidated");
    if (/** @type {ArrayBuffer} */ (view.buffer).detached)
      throw invalidState("Viewed ArrayBuffer is detached");
  }

  /** @param {number} count */
  respond(count) {
    this.#requireLive(this.#offer.view);
    if (!(count >= 0 && count < Infinity))
      throw invalidType("bytesWritten", "a count of bytes", count);
    this.#supply.respond(Math.trunc(count));
  }

  /** @param {ArrayBufferView} view */
  respondWithNewView(view) {
    requireView(view, "view");
    this.#requireLive(view);
    this.#supply.respond(view.byteLength, view);
  }
}

export class ReadableByteStreamController {
  #supply;

  /** @param {unknown} token @param {ByteSupply} supply */
  constructor(token = undefined, supply = undefined) {
    requireInternal(token);
    this.#supply = supply;
  }

  get byobRequest() {
    return this.#supply.request;
  }

  get desiredSize() {
    return this.#supply.desiredSize;
  }

  close() {
    whileOpen(this.#supply).close();
  }

  /** @param {ArrayBufferView} chunk */
  enqueue(chunk) {
    requireView(chunk, "buffer");
    if (chunk.byteLength === 0) throw invalidState("chunk ArrayBuffer is zero-length or detached");
    whileOpen(this.#supply).enqueue(chunk);
  }

  error(reason = undefined) {
    this.#supply.fail(reason);
  }
}
webInterface(ReadableStreamBYOBRequest);
webInterface(ReadableByteStreamController);
