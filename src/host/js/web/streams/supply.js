// A ReadableStream's supply of chunks, and the controller that a script feeds it through.

import { INSPECT, webInterface } from "../../support/classes.js";
import { INTERNAL, invalidState, requireInternal, show, SizedQueue } from "./common.js";

/** @typedef {{ start?: Function, pull?: Function, cancel?: Function }} Hooks */

/** When to pull, which is the same for chunks and for bytes. */
export class Supply {
  /** What the script's hooks are given. @type {any} */
  controller;
  /** Absent once the stream needs them no more. @type {Hooks | undefined} */
  hooks;
  isCloseRequested = false;
  #highWaterMark;
  #isStarted = false;
  #isPulling = false;
  #pullsAgain = false;

  /** @param {import("./source.js").Source} source @param {Hooks} hooks @param {number} highWaterMark */
  constructor(source, hooks, highWaterMark) {
    this.source = source;
    this.hooks = hooks;
    this.#highWaterMark = highWaterMark;
    source.supply = this;
  }

  /** @param {object} controller */
  start(controller) {
    this.controller = controller;
    const begin = () => {
      this.#isStarted = true;
      this.pullIfWanted();
    };
    Promise.resolve(this.hooks.start?.(controller)).then(begin, (error) => this.fail(error));
  }

  get queuedSize() {
    return 0;
  }

  get desiredSize() {
    if (this.source.state === "errored") return null;
    return this.source.state === "closed" ? 0 : this.#highWaterMark - this.queuedSize;
  }

  get isOpen() {
    return !this.isCloseRequested && this.source.state === "readable";
  }

  get wantsMore() {
    return this.isOpen && this.#isStarted && (this.source.waitingReads > 0 || this.desiredSize > 0);
  }

  pullIfWanted() {
    if (!this.wantsMore || !this.hooks?.pull) return;
    this.#pullsAgain = this.#isPulling;
    if (this.#isPulling) return;
    this.#isPulling = true;
    const finish = () => {
      this.#isPulling = false;
      if (this.#pullsAgain) this.pullIfWanted();
    };
    Promise.resolve(this.hooks.pull(this.controller)).then(finish, (error) => this.fail(error));
  }

  /** Closes the stream if that was waiting for the queue to empty. @param {boolean} isEmpty */
  afterTaking(isEmpty) {
    if (isEmpty && this.isCloseRequested) this.finish();
    else this.pullIfWanted();
  }

  finish() {
    this.hooks = undefined;
    this.source.close();
  }

  /** @param {unknown} reason */
  cancel(reason) {
    const { hooks } = this;
    this.discard();
    return Promise.resolve(hooks?.cancel?.(reason));
  }

  /** @param {unknown} reason */
  fail(reason) {
    if (this.source.state !== "readable") return;
    this.discard();
    this.source.fail(reason);
  }

  discard() {
    this.hooks = undefined;
  }

  release() {}
}

export class ChunkSupply extends Supply {
  #queue = new SizedQueue();
  #size;

  /** @param {import("./source.js").Source} source @param {Hooks} hooks @param {import("./common.js").Strategy} strategy */
  constructor(source, hooks, strategy) {
    super(source, hooks, strategy.highWaterMark);
    this.#size = strategy.size;
    this.start(new ReadableStreamDefaultController(INTERNAL, this));
  }

  get queuedSize() {
    return this.#queue.totalSize;
  }

  /** @param {import("./source.js").ReadRequest} request */
  serve(request) {
    if (this.#queue.isEmpty) {
      this.source.lock.requests.push(request);
      this.pullIfWanted();
    } else {
      const chunk = this.#queue.shift();
      this.afterTaking(this.#queue.isEmpty);
      request.chunk(chunk);
    }
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    if (!this.isOpen) return;
    if (this.source.waitingReads > 0) {
      this.source.lock.requests.shift().chunk(chunk);
    } else {
      try {
        this.#queue.push(chunk, this.#size(chunk));
      } catch (error) {
        this.fail(error);
        throw error;
      }
    }
    this.pullIfWanted();
  }

  close() {
    if (!this.isOpen) return;
    this.isCloseRequested = true;
    if (this.#queue.isEmpty) this.finish();
  }

  discard() {
    super.discard();
    this.#queue.clear();
  }
}

/** @template {Supply} Kind @param {Kind} supply */
export function whileOpen(supply) {
  if (!supply.isOpen) throw invalidState("Controller is already closed");
  return supply;
}

export class ReadableStreamDefaultController {
  #supply;

  /** @param {unknown} token @param {ChunkSupply} supply */
  constructor(token = undefined, supply = undefined) {
    requireInternal(token);
    this.#supply = supply;
  }

  get desiredSize() {
    return this.#supply.desiredSize;
  }

  close() {
    whileOpen(this.#supply).close();
  }

  enqueue(chunk = undefined) {
    whileOpen(this.#supply).enqueue(chunk);
  }

  error(reason = undefined) {
    this.#supply.fail(reason);
  }

  /** @param {number} depth @param {object} options */
  [INSPECT](depth, options) {
    return show(this, depth, options, {});
  }
}
webInterface(ReadableStreamDefaultController);
