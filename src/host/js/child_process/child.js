// ChildProcess: https://nodejs.org/api/child_process.html#class-childprocess

import { load, nextTick } from "joke:host";
import * as system from "joke:system";
import { EventEmitter } from "../events/emitter.js";
import { publish } from "../support/channels.js";
import { requireArray, requireObject, requireString } from "../support/validate.js";
import { brief, signalName, toSignal } from "../system/errors.js";
import { toConnections, toRequest } from "./options.js";

/** Failures to start that are events. Others are thrown. */
const REPORTED = ["EACCES", "EAGAIN", "EMFILE", "ENFILE", "ENOENT"];

export class ChildProcess extends EventEmitter {
  connected = false;
  /** @type {string | null} */ signalCode = null;
  /** @type {number | null} */ exitCode = null;
  killed = false;
  /** @type {string | null} */ spawnfile = null;
  /** Present while the child runs. @type {number | undefined} */
  #operation;
  /** How many of the child and its outputs have yet to close. */
  #openCount = 1;
  /** @type {object[]} */
  #outputs = [];
  /** Sends a signal, even if the script has changed `pid`. @type {(signal: number) => void} */
  #signal;

  /** @param {Record<string, any>} options */
  spawn(options) {
    requireObject(options, "options");
    const connections = toConnections(options.stdio, false);
    const { file, args = [], envPairs = [], serialization = "json" } = options;
    const channelIndex = connections.indexOf("ipc");
    requireArray(envPairs, "options.envPairs");
    requireString(file, "options.file");
    requireArray(args, "options.args");
    this.spawnfile = file;
    this.spawnargs = args;
    const channelPairs = [
      `NODE_CHANNEL_FD=${channelIndex}`,
      `NODE_CHANNEL_SERIALIZATION_MODE=${serialization}`,
    ];
    const all = channelIndex < 0 ? envPairs : [...envPairs, ...channelPairs];
    const request = toRequest({ __proto__: null, ...options, args, envPairs: all }, connections);

    let ends = [];
    publish("child_process", { process: this });
    publish("tracing:child_process.spawn:start", { process: this, options });
    try {
      let pid;
      [pid, this.#operation, ends] = system.spawn(
        (error, ending) => this.#catchUp(error, ending),
        request,
      );
      this.pid = pid;
      this.#signal = (signal) => system.kill(pid, signal);
      nextTick(() => this.emit("spawn"));
      publish("tracing:child_process.spawn:end", { process: this });
    } catch (cause) {
      if (!REPORTED.includes(cause.code)) throw brief(cause);
      const error = Object.assign(brief(cause, `spawn ${file}`), {
        path: file,
        spawnargs: args.slice(1),
      });
      this.pid = undefined;
      publish("tracing:child_process.spawn:error", { process: this, error });
      nextTick(() => this.#finish(error));
    }
    this.stdio = connections.map((connection, index) =>
      connection === "pipe" ? this.#openPipe(ends[index], index) : null,
    );
    [this.stdin, this.stdout, this.stderr] = this.stdio;
    for (const given of Array.isArray(options.stdio) ? options.stdio : []) {
      // Another child's output now belongs to this one.
      if (typeof given?._handle?.fd === "number" && given.readable)
        load("system/pipe.js").Socket.suspend(given);
    }
    if (channelIndex >= 0) {
      this.#openCount++;
      this.#outputs.push(
        load("child_process/channel.js").connect(this, ends[channelIndex], serialization, () =>
          this.#closeOne(),
        ).socket,
      );
    }
  }

  /** @param {number | undefined} fd Absent if the child did not start. @param {number} index */
  #openPipe(fd, index) {
    const { Socket } = load("system/pipe.js");
    const socket = new Socket(fd, { readable: index > 0, writable: index === 0 || index > 2 });
    if (index === 0) return socket;
    this.#openCount++;
    this.#outputs.push(socket);
    socket.on("close", () => this.#closeOne());
    if (fd === undefined) socket.push(null);
    // Reading starts at once, so that a child that prints little is never kept waiting.
    else socket.read(0);
    return socket;
  }

  /** Scripts expect a child's last words before its exit. @param {any} error @param {[number?, number?]} ending */
  #catchUp(error, ending) {
    this.#operation = undefined;
    try {
      for (const socket of this.#outputs) load("system/pipe.js").Socket.catchUp(socket);
    } finally {
      nextTick(() => this.#finish(error, ending));
    }
  }

  /** @param {any} error @param {[number?, number?]} [ending] */
  #finish(error, [code, signal] = []) {
    this.exitCode = error ? error.errno : (code ?? null);
    this.signalCode = signalName(signal);
    this.stdin?.destroy();
    if (error) this.emit("error", error);
    else this.emit("exit", this.exitCode, this.signalCode);
    // Output that nobody has asked for is dropped, or the child would never close.
    nextTick(() => {
      for (const stream of this.stdio)
        if (stream?.readable && !stream.listenerCount("readable")) stream.resume();
    });
    this.#closeOne();
  }

  #closeOne() {
    if (--this.#openCount === 0) this.emit("close", this.exitCode, this.signalCode);
  }

  /** @param {string | number} [signal] */
  kill(signal = "SIGTERM") {
    const number = signal === 0 ? 0 : toSignal(signal ?? "SIGTERM");
    if (this.#operation === undefined) return false;
    try {
      this.#signal(number);
    } catch (error) {
      if (error.code !== "ESRCH") this.emit("error", brief(error));
      return false;
    }
    this.killed = true;
    return true;
  }

  ref() {
    system.setReferenced(this.#operation, true);
  }

  unref() {
    system.setReferenced(this.#operation, false);
  }

  [Symbol.dispose]() {
    if (!this.killed) this.kill();
  }
}
