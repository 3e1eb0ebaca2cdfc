// node:child_process: https://nodejs.org/api/child_process.html

import { codedError, codedRangeError, invalidType } from "joke:errors";
import { nextTick } from "joke:host";
import { onAbort } from "../events/abort.js";
import { PROMISIFY, defineHidden, once } from "../support/classes.js";
import { abortError } from "../support/errors.js";
import {
  requireArray,
  requireFunction,
  requireObject,
  requireString,
} from "../support/validate.js";
import { runChecked, spawnSync } from "./blocking.js";
import { ChildProcess } from "./child.js";
import { DEFAULT_MAX_BUFFER, isGiven, requireLimits, requireNoNull } from "./options.js";
import { toPathText, toSpawnOptions, toStdioList } from "./options.js";

/** @param {unknown} file @param {unknown} [args] @param {unknown} [given] */
function spawn(file, args, given) {
  const options = toSpawnOptions(file, args, given);
  const { timeout, signal, killSignal } = options;
  const child = new ChildProcess();
  child.spawn(options);
  if (timeout > 0 && child.pid !== undefined) {
    const timer = setTimeout(() => child.kill(killSignal), timeout);
    child.once("exit", () => clearTimeout(timer));
  }
  const abort = () => child.kill(killSignal) && child.emit("error", abortError(signal));
  if (signal?.aborted) nextTick(abort);
  else if (signal) child.once("exit", onAbort(signal, abort));
  return child;
}

/** This program's own code is no flag for another. @param {string[]} flags */
function withoutCode(flags) {
  /** @param {number} index */
  const takesCode = (index) => ["-e", "--eval", "-p", "--print", "-pe"].includes(flags[index]);
  return flags.filter(
    (flag, index) => !takesCode(index) && !takesCode(index - 1) && !/^--(?:eval|print)=/.test(flag),
  );
}

/** @param {unknown} path @param {any} [args] @param {any} [options] */
function fork(path, args, options) {
  path = toPathText(path, "modulePath");
  if (isGiven(args) && typeof args === "object" && !Array.isArray(args))
    [args, options] = [[], args];
  requireArray((args ??= []), "args");
  if (isGiven(options)) requireObject(options, "options");
  options = { __proto__: null, ...options, shell: false };
  const flags = options.execArgv ?? withoutCode(process.execArgv);
  const program = options.execPath || process.execPath;
  requireNoNull(program, "options.execPath");
  const stdio = options.stdio ?? (options.silent ? "pipe" : "inherit");
  options.stdio = Array.isArray(stdio) ? stdio : [...toStdioList(stdio), "ipc"];
  if (!options.stdio.includes("ipc")) {
    const message =
      "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio";
    throw codedError("ERR_CHILD_PROCESS_IPC_REQUIRED", message);
  }
  return spawn(program, [...flags, path, ...args], options);
}

/** Any of the three may be left out. @param {any} args @param {any} options @param {any} callback */
function sortArguments(args, options, callback) {
  if (typeof args === "function") [args, options, callback] = [undefined, undefined, args];
  else if (isGiven(args) && typeof args === "object" && !Array.isArray(args)) {
    [args, options, callback] = [undefined, args, options];
  }
  if (isGiven(args) && !Array.isArray(args))
    throw invalidType("args", "an instance of Array", args);
  if (typeof options === "function") [options, callback] = [undefined, options];
  if (isGiven(options)) requireObject(options, "options");
  if (isGiven(callback)) requireFunction(callback, "callback");
  return {
    args: args ?? [],
    options: /** @type {Record<string, any>} */ ({ __proto__: null, ...options }),
    callback,
  };
}

/**
 * Gathers one of a child's outputs, up to a limit. Gives a function that gives it.
 * @param {any} stream @param {any} encoding @param {number} limit @param {() => void} onExcess
 */
function gather(stream, encoding, limit, onExcess) {
  /** @type {any[]} */
  const chunks = [];
  let size = 0;
  if (encoding !== "buffer" && Buffer.isEncoding(encoding)) stream.setEncoding(encoding);
  stream.on("data", (/** @type {any} */ chunk) => {
    const room = limit - size;
    size += Buffer.byteLength(chunk, stream.readableEncoding);
    if (room > 0) chunks.push(size > limit ? chunk.slice(0, room) : chunk);
    if (size > limit) onExcess();
  });
  return () => (stream.readableEncoding ? chunks.join("") : Buffer.concat(chunks));
}

/** @param {string} file @param {any[]} rest */
function execFile(file, ...rest) {
  const { args, options, callback } = sortArguments(rest[0], rest[1], rest[2]);
  const { timeout, maxBuffer = DEFAULT_MAX_BUFFER, killSignal } = options;
  const encoding = "encoding" in options ? options.encoding : "utf8";
  requireLimits(options);
  const child = spawn(file, args, { ...options, stdio: "pipe", timeout: undefined });
  /** @type {any} */
  let failure;
  const stop = () => {
    child.stdout.destroy();
    child.stderr.destroy();
    child.kill(killSignal);
  };
  const timer = timeout > 0 ? setTimeout(stop, timeout) : undefined;
  const [stdout, stderr] = ["stdout", "stderr"].map((name) =>
    gather(child[name], encoding, maxBuffer ?? Infinity, () => {
      failure ??= codedRangeError(
        "ERR_CHILD_PROCESS_STDIO_MAXBUFFER",
        `${name} maxBuffer length exceeded`,
      );
      stop();
    }),
  );
  const finish = once((/** @type {number | null} */ code, /** @type {string | null} */ signal) => {
    clearTimeout(timer);
    const [cmd, output, complaint] = [[file, ...args].join(" "), stdout(), stderr()];
    if (!failure && code !== 0) {
      failure = Object.assign(new Error(`Command failed: ${cmd}\n${complaint}`), {
        code,
        killed: child.killed,
        signal,
      });
    }
    callback?.(failure ? Object.assign(failure, { cmd }) : null, output, complaint);
  });
  child.on("close", finish).on("error", (/** @type {unknown} */ error) => {
    failure ??= error;
    child.stdout.destroy();
    child.stderr.destroy();
    finish();
  });
  return child;
}

/** @param {unknown} command @param {any} options */
function withShell(command, options) {
  requireString(command, "command");
  requireNoNull(command, "command");
  const own = { __proto__: null, ...options };
  return Object.assign(own, { shell: typeof own.shell === "string" ? own.shell : true });
}

/** @param {string} command @param {any} [options] @param {any} [callback] */
function exec(command, options, callback) {
  if (typeof options === "function") [options, callback] = [undefined, options];
  return exported.execFile(command, withShell(command, options), callback);
}

/** @param {string} file @param {any[]} rest */
function execFileSync(file, ...rest) {
  const { args, options } = sortArguments(rest[0], rest[1], undefined);
  return runChecked(file, args, options, [options.argv0 ?? file, ...args].join(" "));
}

/** @param {string} command @param {unknown} [options] */
function execSync(command, options) {
  return runChecked(command, [], withShell(command, options), command);
}

for (const run of [exec, execFile]) {
  const promisified = (/** @type {any[]} */ ...values) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    /** @param {any} error @param {unknown} stdout @param {unknown} stderr */
    const finish = (error, stdout, stderr) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
    return Object.assign(promise, { child: Reflect.apply(run, undefined, [...values, finish]) });
  };
  Reflect.defineProperty(promisified, "name", { value: run.name });
  defineHidden(run, PROMISIFY, promisified);
}

const exported = { ChildProcess, exec, execFile, execFileSync, execSync, fork, spawn, spawnSync };
export default exported;
