// The line between the thread of `module.register`'s hooks and the thread that waits for them.

import { describeError, restoreError } from "../worker_threads/cloning.js";
import { MessageChannel, receiveMessageOnPort } from "../worker_threads/ports.js";

/** Its two ends, each of which can be sent to a thread. */
export function createLine() {
  const { port1, port2 } = new MessageChannel();
  const sentCount = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  return [port1, port2].map((port) => ({ port, sentCount }));
}

export class Line {
  /** @param {{ port: any, sentCount: Int32Array }} end */
  constructor({ port, sentCount }) {
    this.port = port;
    this.sentCount = sentCount;
  }

  /** @param {string} kind @param {unknown[]} values @param {unknown[]} [transfers] */
  send(kind, values, transfers) {
    this.port.postMessage({ kind, values }, transfers);
    Atomics.add(this.sentCount, 0, 1);
    Atomics.notify(this.sentCount, 0);
  }

  /** @param {unknown} error */
  sendError(error) {
    this.send("throw", [describeError(error)]);
  }

  /** Blocks until a message has come. */
  receiveNow() {
    for (;;) {
      const seen = Atomics.load(this.sentCount, 0);
      const received = receiveMessageOnPort(this.port);
      if (received) return received.message;
      Atomics.wait(this.sentCount, 0, seen);
    }
  }

  /** Returns or throws what the other end has. @param {string} kind @param {any[]} values */
  static unwrap(kind, [value]) {
    if (kind === "throw") throw restoreError(value);
    return value;
  }
}
