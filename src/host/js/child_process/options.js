// Reading the arguments that every way of starting a child takes.

import { codedError, codedTypeError, invalidType, invalidValue, outOfRange } from "joke:errors";
import { builtin, inspect, isWindows } from "joke:host";
import { isArrayBufferView } from "joke:types";
import {
  MAX_INT32,
  optionalSignal,
  requireBoolean,
  requireInteger,
  requireObject,
  requireOneOf,
  requireString,
} from "../support/validate.js";
import { toSignal } from "../system/errors.js";

export const DEFAULT_MAX_BUFFER = 1 << 20;

/** @param {unknown} value */
export const isGiven = (value) => value !== undefined && value !== null;

/** @param {unknown} text @param {string} name */
export function requireNoNull(text, name) {
  if (typeof text === "string" && text.includes("\0"))
    throw invalidValue(name, "must be a string without null bytes", text);
}

/** @param {any} path @param {string} name @returns {string} */
export function toPathText(path, name) {
  if (path?.href && path.protocol) path = builtin("url").fileURLToPath(path);
  else if (isArrayBufferView(path)) path = Buffer.from(/** @type {Uint8Array} */ (path)).toString();
  if (typeof path !== "string")
    throw invalidType(name, "of type string or an instance of Buffer or URL", path);
  requireNoNull(path, name);
  return path;
}

/** Checks `timeout`, `maxBuffer` and `killSignal`. @param {Record<string, any>} options */
export function requireLimits({ timeout, maxBuffer, killSignal }) {
  if (isGiven(timeout)) {
    if (typeof timeout !== "number") throw invalidType("timeout", "of type number", timeout);
    if (!Number.isInteger(timeout) || timeout < 0)
      throw outOfRange("timeout", "an unsigned integer", timeout);
  }
  if (isGiven(maxBuffer)) {
    if (typeof maxBuffer !== "number")
      throw invalidType("options.maxBuffer", "of type number", maxBuffer);
    if (!(maxBuffer >= 0)) throw outOfRange("options.maxBuffer", "a positive number", maxBuffer);
  }
  if (typeof killSignal === "string" || typeof killSignal === "number") toSignal(killSignal);
  else if (isGiven(killSignal))
    throw invalidType("options.killSignal", "one of type string or number", killSignal);
}

/** @param {Record<string, any>} options */
function requireKinds(options) {
  for (const key of ["detached", "windowsHide", "windowsVerbatimArguments"]) {
    if (isGiven(options[key])) requireBoolean(options[key], `options.${key}`);
  }
  for (const key of ["uid", "gid"]) {
    if (isGiven(options[key])) requireInteger(options[key], `options.${key}`, 0, MAX_INT32);
  }
  const { shell, argv0 } = options;
  if (isGiven(shell) && typeof shell !== "boolean" && typeof shell !== "string") {
    throw invalidType("options.shell", "one of type boolean or string", shell);
  }
  if (isGiven(argv0)) requireString(argv0, "options.argv0");
  requireNoNull(shell, "options.shell");
  requireNoNull(argv0, "options.argv0");
  requireOneOf(options.serialization, "options.serialization", [undefined, "json", "advanced"]);
  optionalSignal(options.signal);
  requireLimits({ timeout: options.timeout, killSignal: options.killSignal });
}

const defaultShell = () => (isWindows() ? process.env.ComSpec || "cmd.exe" : "/bin/sh");

/** Inherited variables count too. @param {Record<string, unknown>} env */
function toPairs(env) {
  const pairs = [];
  for (const name in env) {
    const value = env[name];
    if (value === undefined) continue;
    requireNoNull(name, `options.env['${name}']`);
    requireNoNull(value, `options.env['${name}']`);
    pairs.push(`${name}=${value}`);
  }
  return pairs;
}

/**
 * The options, with `file`, `args` and `envPairs` as they are to be run.
 * @param {any} file @param {any} args @param {any} options @returns {Record<string, any>}
 */
export function toSpawnOptions(file, args, options) {
  requireString(file, "file");
  requireNoNull(file, "file");
  if (file === "") throw invalidValue("file", "cannot be empty", file);
  if (isGiven(args) && typeof args !== "object") throw invalidType("args", "of type object", args);
  if (isGiven(args) && !Array.isArray(args)) [args, options] = [[], args];
  args = Array.from(args ?? [], (argument) => `${argument}`);
  args.forEach((/** @type {string} */ argument, /** @type {number} */ index) =>
    requireNoNull(argument, `args[${index}]`),
  );
  if (options !== undefined) requireObject(options, "options");
  options = { __proto__: null, ...options };
  if (isGiven(options.cwd)) options.cwd = toPathText(options.cwd, "options.cwd");
  requireKinds(options);
  if (options.shell) {
    const command = [file, ...args].join(" ");
    file = options.shell === true ? defaultShell() : options.shell;
    args = ["-c", command];
    if (isWindows() && /^(?:.*\\)?cmd(?:\.exe)?$/i.test(file)) {
      // That shell takes off the outer quotes, and reads the rest by rules of its own.
      args = ["/d", "/s", "/c", `"${command}"`];
      options.windowsVerbatimArguments = true;
    }
  }
  const envPairs = toPairs(options.env ?? process.env);
  return { __proto__: null, ...options, file, args: [options.argv0 ?? file, ...args], envPairs };
}

/** @param {unknown} stdio @returns {any[]} */
export function toStdioList(stdio) {
  if (Array.isArray(stdio)) return [...stdio];
  if (["pipe", "overlapped", "ignore", "inherit"].includes(/** @type {string} */ (stdio)))
    return [stdio, stdio, stdio];
  throw invalidValue("stdio", "is invalid", stdio);
}

/**
 * For each of the child's descriptors: "pipe", "ignore", "ipc", or one of ours.
 * @param {unknown} stdio @param {boolean} isBlocking @returns {(string | number)[]}
 */
export function toConnections(stdio, isBlocking) {
  const list = toStdioList(stdio ?? "pipe");
  const connections = Array.from({ length: Math.max(list.length, 3) }, (_, index) => {
    const wanted = list[index] ?? (index < 3 ? "pipe" : "ignore");
    if (wanted === "ipc" && isBlocking)
      throw codedError("ERR_IPC_SYNC_FORK", "IPC cannot be used with synchronous forks");
    if (wanted === "pipe" || wanted === "ignore" || wanted === "ipc") return wanted;
    if (wanted === "overlapped" || wanted < 0) return "pipe";
    if (wanted === "inherit") return index;
    const fd = typeof wanted === "number" ? wanted : (wanted.fd ?? wanted._handle?.fd);
    if (typeof fd === "number") return fd;
    if (typeof wanted !== "string" && !isArrayBufferView(wanted))
      throw invalidValue("stdio", "is invalid", wanted);
    throw codedTypeError(
      "ERR_INVALID_SYNC_FORK_INPUT",
      `A string or a buffer is no input for stdio: ${inspect(wanted)}`,
    );
  });
  if (connections.indexOf("ipc") !== connections.lastIndexOf("ipc")) {
    throw codedError("ERR_IPC_ONE_PIPE", "Child process can have only one IPC pipe");
  }
  return connections;
}

/** What the system's `spawn` takes. @param {Record<string, any>} options @param {(string | number)[]} connections */
export function toRequest(options, connections) {
  const { file, args, envPairs, cwd, uid, gid, detached } = options;
  const environment = envPairs.flatMap((/** @type {string} */ pair) => {
    const split = pair.indexOf("=", 1);
    return split < 0 ? [] : [pair.slice(0, split), pair.slice(split + 1)];
  });
  const stdio = connections.map((connection) => (connection === "ipc" ? "pipe" : connection));
  return {
    __proto__: null,
    file,
    argv: args,
    environment,
    cwd: cwd || undefined,
    uid,
    gid,
    detached,
    stdio,
    channel: connections.indexOf("ipc"),
    windowsHide: options.windowsHide,
    windowsVerbatimArguments: options.windowsVerbatimArguments,
  };
}
