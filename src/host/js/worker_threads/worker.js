// Worker: https://nodejs.org/api/worker_threads.html#class-worker

import { codedError, codedTypeError, invalidType, invalidValue } from "joke:errors";
import { builtin, load, nextTick } from "joke:host";
import { createChannel } from "joke:ports";
import * as threads from "joke:threads";
import { EventEmitter } from "../events/emitter.js";
import { parseFlags } from "../process/flags.js";
import { publish } from "../support/channels.js";
import { notSupported } from "../support/errors.js";
import { requireArray, requireString } from "../support/validate.js";
import { restoreError } from "./cloning.js";
import { self } from "./inside.js";
import { MessageChannel, adopt, drain } from "./ports.js";

export const SHARE_ENV = Symbol.for("nodejs.worker_threads.SHARE_ENV");
/** The option that names a file of the host, whose `main` the worker runs. */
export const HOST_PROGRAM = /** @type {any} */ (Symbol("hostProgram"));
const DEFAULT_STACK_SIZE = 4;

/** @param {any} file @param {unknown} isCode @returns {{ name: string, text?: string }} */
function toProgram(file, isCode) {
  if (isCode && typeof file !== "string") {
    throw invalidValue("options.eval", "must be false when 'filename' is not a string", isCode);
  }
  if (isCode) return { name: "[worker eval]", text: file };
  if (file?.protocol === "data:") {
    const [, type, body] = /^([^,]*),(.*)$/s.exec(file.href.slice("data:".length)) ?? [];
    if (!/^(?:text|application)\/javascript\b/.test(type))
      throw notSupported(`A worker from a data URL of type ${type}`);
    const text = type.endsWith(";base64")
      ? Buffer.from(body, "base64").toString()
      : decodeURIComponent(body);
    return { name: "[worker eval].mjs", text: `${text}\nexport {};` };
  }
  if (file?.href && file.protocol) return { name: builtin("url").fileURLToPath(file) };
  if (typeof file !== "string")
    throw invalidType("filename", "of type string or an instance of URL", file);
  const { isAbsolute, resolve } = builtin("path");
  if (/^\.{1,2}[/\\]/.test(file) || isAbsolute(file)) return { name: resolve(file) };
  const [, scheme] = /^(file:\/\/|data:)/.exec(file) ?? [];
  const hint = scheme ? ` Wrap ${scheme} URLs with \`new URL\`.` : "";
  const message = `The worker script or module filename must be an absolute path or a relative path starting with './' or '../'.`;
  throw codedTypeError("ERR_WORKER_PATH", `${message}${hint} Received "${file}"`);
}

/** @param {any} env */
function toEnvironment(env) {
  if (env === SHARE_ENV) return { ...process.env };
  if (typeof env !== "object")
    throw invalidType(
      "options.env",
      "of type object or one of undefined, null, or worker_threads.SHARE_ENV",
      env,
    );
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, `${value}`]));
}

function shareEnvironment() {
  const [name, end] = load("worker_threads/shared_env.js").invite();
  return { name, port: adopt(end) };
}

/** A worker may have the flags that the host itself acts on, and those that its parent has. @param {any} flags */
function toFlags(flags) {
  requireArray(flags, "options.execArgv");
  const words = flags.map(String);
  const inherited = parseFlags(process.execArgv).map((flag) => flag.name);
  const refused = parseFlags(words).filter(
    ({ name }) => !inherited.includes(name) && !process.allowedNodeEnvironmentFlags.has(name),
  );
  if (refused.length === 0) return words;
  const names = refused.map((flag) => flag.name).join(", ");
  throw codedError(
    "ERR_WORKER_INVALID_EXEC_ARGV",
    `Initiated Worker with invalid execArgv flags: ${names}`,
  );
}

export class Worker extends EventEmitter {
  /** Present while it runs. @type {object | undefined} */
  #handle;
  #operation;
  #id;
  #name;
  #limits;
  #port;
  #line;
  /** @type {Record<string, any>} */
  #streams = {};

  /** @param {unknown} file @param {Record<string, any>} [options] */
  constructor(file, options = {}) {
    super();
    const { argv = [], name = "", resourceLimits, workerData, transferList = [] } = options;
    const execArgv = toFlags(options.execArgv ?? process.execArgv);
    requireArray(argv, "options.argv");
    const program = { ...toProgram(file, options.eval), host: options[HOST_PROGRAM] };
    const env = toEnvironment(options.env ?? process.env);
    requireString(name, "options.name");
    this.#name = name.trim();
    const {
      maxOldGenerationSizeMb = Infinity,
      maxYoungGenerationSizeMb = 0,
      stackSizeMb = DEFAULT_STACK_SIZE,
    } = resourceLimits ?? {};
    this.#limits = {
      ...resourceLimits,
      maxOldGenerationSizeMb,
      maxYoungGenerationSizeMb,
      stackSizeMb,
    };

    const [ours, theirs] = createChannel();
    const { port1, port2: parentPort } = new MessageChannel();
    const input = options.stdin ? this.#openInput() : undefined;
    const sharing = options.env === SHARE_ENV ? shareEnvironment() : undefined;
    const captured = ["stdout", "stderr"].filter((stream) => options[stream]);
    const { environmentData } = self;
    const details = {
      parentPort,
      workerData,
      environmentData,
      threadName: this.#name,
      resourceLimits: this.#limits,
    };
    this.#port = port1;
    this.#line = adopt(ours);
    this.#line.postMessage({ program, env, sharing, input, captured, ...details }, [
      parentPort,
      ...(input ? [input] : []),
      ...(sharing ? [sharing.port] : []),
      ...transferList,
    ]);
    [this.#handle, this.#operation, this.#id] = threads.spawn(
      (_, ending) => this.#finish(ending),
      theirs,
      {
        argv: [process.execPath, program.name, ...argv.map(String)],
        execArgv,
        memory: maxOldGenerationSizeMb + maxYoungGenerationSizeMb,
        stack: stackSizeMb,
        trackUnmanagedFds: options.trackUnmanagedFds ?? true,
      },
    );

    this.#line.on("message", (/** @type {any} */ news) => this.#hear(news)).unref();
    port1.on("messageerror", (/** @type {unknown} */ error) => this.emit("messageerror", error));
    this.#relayMessages();
    nextTick(() => process.emit("worker", this));
    publish("worker_threads", { worker: this });
  }

  /** Messages wait until something listens, and listening keeps the program running. */
  #relayMessages() {
    const relay = (/** @type {unknown} */ value) => this.emit("message", value);
    this.on("newListener", (/** @type {unknown} */ event) => {
      if (event === "message") this.#port.on("message", relay);
    });
    this.on("removeListener", (/** @type {unknown} */ event) => {
      if (event === "message" && this.listenerCount("message") === 0)
        this.#port.off("message", relay);
    });
  }

  #openInput() {
    const { port1, port2 } = new MessageChannel();
    /** @param {Uint8Array | null} chunk @param {Function} callback */
    const send = (chunk, callback) => {
      port1.postMessage(chunk && new Uint8Array(chunk));
      callback();
    };
    this.#streams.stdin = new (builtin("stream").Writable)({
      write: (/** @type {any[]} */ ...[chunk, , callback]) => send(chunk, callback),
      final: (/** @type {Function} */ callback) => send(null, callback),
    });
    return port2;
  }

  /** @param {"stdout" | "stderr"} name */
  #output(name) {
    if (this.#streams[name] === undefined) {
      this.#streams[name] = new (builtin("stream").Readable)({ read() {} });
      if (this.#handle === undefined) this.#streams[name].push(null);
    }
    return this.#streams[name];
  }

  /** @param {any} news */
  #hear({ type, chunk, error }) {
    if (type === "online") return void this.emit("online");
    if (type !== "error") return void this.#output(type).push(chunk);
    // What the worker said before it failed comes first.
    drain(this.#port);
    return void this.emit("error", restoreError(error));
  }

  /** @param {[number, boolean]} ending */
  #finish([status, isOutOfMemory]) {
    drain(this.#line);
    drain(this.#port);
    this.#line.close();
    this.#port.close();
    this.#handle = undefined;
    this.#streams.stdout?.push(null);
    this.#streams.stderr?.push(null);
    // An error that nothing listened for is thrown on the next tick, and comes first.
    nextTick(() => {
      const message = "Worker terminated due to reaching memory limit: JS heap out of memory";
      if (isOutOfMemory) this.emit("error", codedError("ERR_WORKER_OUT_OF_MEMORY", message));
      this.emit("exit", status);
    });
  }

  get threadId() {
    return this.#handle ? this.#id : -1;
  }

  get threadName() {
    return this.#handle ? this.#name : null;
  }

  get resourceLimits() {
    return this.#handle ? { ...this.#limits } : {};
  }

  get stdin() {
    return this.#streams.stdin ?? null;
  }

  get stdout() {
    return this.#output("stdout");
  }

  get stderr() {
    return this.#output("stderr");
  }

  /** @param {any[]} values */
  postMessage(...values) {
    if (this.#handle) this.#port.postMessage(...values);
  }

  terminate() {
    if (this.#handle === undefined) return Promise.resolve();
    this.ref();
    threads.terminate(this.#handle);
    return new Promise((resolve) => this.once("exit", resolve));
  }

  ref() {
    threads.setReferenced(this.#operation, true);
  }

  unref() {
    threads.setReferenced(this.#operation, false);
    this.#port.unref();
  }

  async [Symbol.asyncDispose]() {
    await this.terminate();
  }
}

for (const name of [
  "cpuUsage",
  "getHeapSnapshot",
  "getHeapStatistics",
  "startCpuProfile",
  "startHeapProfile",
]) {
  Worker.prototype[name] = () => Promise.reject(notSupported(`worker.${name}`));
}
