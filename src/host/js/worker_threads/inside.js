// A worker's own side: how it starts, its standard streams, and how it reports an error.

import { builtin, inspect } from "joke:host";
import { announceStream } from "joke:system";
import { isNativeError } from "joke:types";
import { defineLazily } from "../support/classes.js";
import { toBytes } from "./cloning.js";
import { adopt, receiveMessageOnPort } from "./ports.js";

/** What the parent has said. On the main thread it stays as it is here. */
export const self = {
  parentPort: null,
  workerData: null,
  threadName: "",
  resourceLimits: {},
  environmentData: new Map(),
};

/** The line to the parent, for all that is not the script's own messages. @type {any} */
let line;

/** @param {"stdout" | "stderr"} name */
function sendOutput(name) {
  const stream = new (builtin("stream").Writable)({
    write(
      /** @type {Uint8Array} */ chunk,
      /** @type {string} */ _,
      /** @type {Function} */ callback,
    ) {
      line.postMessage({ type: name, chunk: new Uint8Array(chunk) });
      callback();
    },
  });
  process[name] = stream;
  announceStream(name === "stdout" ? 1 : 2, stream, undefined);
}

/** @param {any} port */
function receiveInput(port) {
  const stream = new (builtin("stream").Readable)({
    read() {
      if (port)
        port.once("message", (/** @type {Uint8Array | null} */ chunk) => stream.push(chunk));
      else stream.push(null);
    },
  });
  return stream;
}

/** Gives the program to run. @param {object} end */
export function start(end) {
  line = adopt(end);
  const { program, env, input, captured, ...details } = receiveMessageOnPort(line).message;
  Object.assign(self, details);
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  for (const name of Object.keys(env))
    if (process.env[name] !== env[name]) process.env[name] = env[name];
  defineLazily(process, "stdin", () => receiveInput(input));
  captured.forEach(sendOutput);
  line.postMessage({ type: "online" });
  return program;
}

/** @param {() => unknown} read */
function ifCloneable(read) {
  try {
    const value = read();
    toBytes(value);
    return [value];
  } catch {
    return [];
  }
}

/** A clone keeps only an error's message and stack, so its other properties go beside it. @param {any} error */
export function reportError(error) {
  if (!isNativeError(error)) {
    const [value] = [...ifCloneable(() => error), inspect(error)];
    return line.postMessage({ type: "error", error: value, properties: [] });
  }
  const [copy] = [
    ...ifCloneable(() => error),
    Object.assign(new Error(ifCloneable(() => error.message).join()), { stack: undefined }),
  ];
  const keys = new Set([
    ...Object.keys(error),
    ...(error.name === error.constructor?.name && error.name in globalThis ? [] : ["name"]),
  ]);
  const properties = [...keys].flatMap((key) => ifCloneable(() => [key, error[key]]));
  return line.postMessage({ type: "error", error: copy, properties });
}
