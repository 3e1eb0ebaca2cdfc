// A pipe from a readable stream to a writable one, with backpressure.

import { nextTick } from "joke:host";
import { countListeners } from "../events/emitter.js";
import { listenerGroup } from "./legacy.js";
import { fail } from "./lifecycle.js";

class Pipe {
  #source;
  #state;
  #destination;
  #listeners = listenerGroup();
  #listensForDrain = false;
  #isRemoved = false;

  /** @param {any} source @param {any} destination @param {boolean} endsDestination */
  constructor(source, destination, endsDestination) {
    this.#source = source;
    this.#state = source._readableState;
    this.#destination = destination;
    const { listen } = this.#listeners;
    const disconnect = () => source.unpipe(destination);
    const finish = endsDestination ? () => destination.end() : disconnect;

    if (this.#state.endEmitted) nextTick(finish);
    else listen(source, "end", finish);
    listen(destination, "unpipe", (from, removal) => {
      // Of two pipes between the same streams, one call of `unpipe` removes one.
      if (from !== source || removal?.hasUnpiped !== false) return;
      removal.hasUnpiped = true;
      this.#remove();
    });
    listen(source, "data", (chunk) => this.#forward(chunk));
    listen(destination, "error", (error) => this.#passOn(error), true);
    listen(destination, "close", disconnect);
    listen(destination, "finish", disconnect);
  }

  start() {
    this.#destination.emit("pipe", this.#source);
    if (this.#destination.writableNeedDrain === true) this.#waitForDrain();
    else if (!this.#state.flowing) this.#source.resume();
  }

  /** @param {unknown} chunk */
  #forward(chunk) {
    let isWelcome;
    try {
      isWelcome = this.#destination.write(chunk);
    } catch (error) {
      this.#destination.destroy(error);
    }
    if (isWelcome === false) this.#waitForDrain();
  }

  #waitForDrain() {
    if (this.#isRemoved) return;
    const state = this.#state;
    if (state.awaitDrainWriters instanceof Set) state.awaitDrainWriters.add(this.#destination);
    else state.awaitDrainWriters = this.#destination;
    this.#source.pause();
    if (!this.#listensForDrain)
      this.#listeners.listen(this.#destination, "drain", () => this.#stopWaiting());
    this.#listensForDrain = true;
  }

  #stopWaiting() {
    const state = this.#state;
    if (state.awaitDrainWriters instanceof Set) state.awaitDrainWriters.delete(this.#destination);
    else if (state.awaitDrainWriters === this.#destination) state.awaitDrainWriters = null;
    const isHeldBack =
      state.awaitDrainWriters instanceof Set
        ? state.awaitDrainWriters.size > 0
        : state.awaitDrainWriters;
    if (!isHeldBack && countListeners(this.#source, "data") > 0) this.#source.resume();
  }

  /** Our own listener must not count as handling the error. @param {unknown} error */
  #passOn(error) {
    const destination = this.#destination;
    this.#source.unpipe(destination);
    this.#listeners.removeAll();
    if (countListeners(destination, "error") > 0) return;
    const side = destination._writableState ?? destination._readableState;
    if (side && !side.errorEmitted) fail(destination, error);
    else destination.emit("error", error);
  }

  #remove() {
    this.#listeners.removeAll();
    this.#isRemoved = true;
    // The other pipes must not wait for a drain that nothing listens for.
    const writing = this.#destination._writableState;
    if (this.#listensForDrain && this.#state.awaitDrainWriters && (!writing || writing.needDrain))
      this.#stopWaiting();
  }
}

/** @param {any} source @param {any} destination @param {{ end?: boolean }} [options] */
export function pipe(source, destination, options) {
  const state = source._readableState;
  if (state.pipes.length > 0 && !(state.awaitDrainWriters instanceof Set)) {
    state.awaitDrainWriters = new Set(state.awaitDrainWriters ? [state.awaitDrainWriters] : []);
  }
  state.pipes.push(destination);
  new Pipe(source, destination, options?.end !== false && !destination._isStdio).start();
}

/** @param {any} source @param {any} [destination] All of them, if none is given. */
export function unpipe(source, destination) {
  const { pipes } = source._readableState;
  const index = destination ? pipes.indexOf(destination) : 0;
  if (index < 0 || pipes.length === 0) return;
  const removed = pipes.splice(index, destination ? 1 : pipes.length);
  if (pipes.length === 0) source.pause();
  for (const each of removed) each.emit("unpipe", source, { hasUnpiped: false });
}
