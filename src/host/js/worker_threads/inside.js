// A worker's own side: how it starts, its standard streams, and how it reports an error.

import { builtin, load } from "joke:host";
import { announceStream } from "joke:system";
import { defineLazily } from "../support/classes.js";
import { describeError, ends } from "./cloning.js";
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
  const { program, env, sharing, input, captured, ...details } = receiveMessageOnPort(line).message;
  Object.assign(self, details);
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  for (const name of Object.keys(env))
    if (process.env[name] !== env[name]) process.env[name] = env[name];
  if (sharing) load("worker_threads/shared_env.js").join(sharing.name, ends.get(sharing.port));
  defineLazily(process, "stdin", () => receiveInput(input));
  captured.forEach(sendOutput);
  line.postMessage({ type: "online" });
  // The host's own `import()` has no file to start from.
  if (program.host) load(program.host).main(new Function("url", "return import(url)"));
  return program;
}

/** @param {unknown} error */
export function reportError(error) {
  line.postMessage({ type: "error", error: describeError(error) });
}
