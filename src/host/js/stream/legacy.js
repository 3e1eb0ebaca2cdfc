// `Stream`, the base of all streams, with the `pipe` that is enough for the oldest of them.

import { countListeners, EventEmitter } from "../events/emitter.js";
import { callable } from "../support/classes.js";

const { prependListener } = EventEmitter.prototype;

export const Stream = callable(
  function Stream(options) {
    EventEmitter.call(this, options);
  },
  class extends EventEmitter {
    /** @this {any} @param {any} destination @param {{ end?: boolean }} [options] */
    pipe(destination, options) {
      const { listen, removeAll } = listenerGroup();
      listen(this, "data", (chunk) => {
        if (destination.writable && destination.write(chunk) === false) this.pause?.();
      });
      listen(destination, "drain", () => {
        if (this.readable) this.resume?.();
      });
      if (!destination._isStdio && options?.end !== false) {
        // Whichever comes first removes the other.
        listen(this, "end", () => {
          removeAll();
          destination.end();
        });
        listen(this, "close", () => {
          if (removeAll()) destination.destroy?.();
        });
      }
      for (const stream of [this, destination]) {
        listen(
          stream,
          "error",
          (error) => {
            removeAll();
            if (countListeners(stream, "error") === 0) stream.emit("error", error);
          },
          true,
        );
        listen(stream, "close", removeAll);
      }
      listen(this, "end", removeAll);
      destination.emit("pipe", this);
      return destination;
    }
  },
);

/** Listeners on any emitters, which are removed together. */
export function listenerGroup() {
  /** @type {[any, string, Function][]} */
  let entries = [];
  return {
    /** @param {any} emitter @param {string} event @param {(...values: any[]) => void} listener */
    listen(emitter, event, listener, isFirst = false) {
      entries.push([emitter, event, listener]);
      if (!isFirst) emitter.on(event, listener);
      else if (emitter.prependListener) emitter.prependListener(event, listener);
      else prependListener.call(emitter, event, listener);
    },
    /** Says whether there were any. */
    removeAll() {
      const removed = entries;
      entries = [];
      for (const [emitter, event, listener] of removed) emitter.removeListener(event, listener);
      return removed.length > 0;
    },
  };
}
