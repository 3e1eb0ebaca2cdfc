// `module.register`, whose hooks run on a thread of their own while the importer waits:
// https://nodejs.org/api/module.html#asynchronous-customization-hooks

import { builtin } from "joke:host";
import { HOST_PROGRAM, Worker } from "../worker_threads/worker.js";
import { Line, createLine } from "./line.js";

/** @type {Line | undefined} */
let line;

/**
 * Asks the other thread, and does for it the last step of the chain of hooks.
 * @param {string} kind @param {unknown[]} values @param {Function} [next] @param {unknown[]} [transfers]
 */
function ask(kind, values, next, transfers) {
  line.send(kind, values, transfers);
  for (;;) {
    const { kind: answer, values: given } = line.receiveNow();
    if (answer === "exit") process.exit(given[0]);
    if (answer !== "next") return Line.unwrap(answer, given);
    try {
      line.send("return", [next(...given)]);
    } catch (error) {
      line.sendError(error);
    }
  }
}

/** @param {string} kind */
function forward(kind) {
  return (
    /** @type {string} */ subject,
    /** @type {any} */ context,
    /** @type {Function} */ next,
  ) =>
    context.conditions.includes("import") ? ask(kind, [subject, context], next) : next(subject);
}

function start() {
  const [ours, theirs] = createLine();
  line = new Line(ours);
  // Preloading there would register the hooks again, without end.
  const { NODE_OPTIONS: _, ...env } = process.env;
  const options = { env, execArgv: [], workerData: theirs, transferList: [theirs.port] };
  new Worker("", { ...options, eval: true, [HOST_PROGRAM]: "module/hooks_thread.js" }).unref();
  builtin("module").registerHooks({ resolve: forward("resolve"), load: forward("load") });
}

/** @param {unknown} specifier @param {any} [parent] @param {any} [options] */
export function register(specifier, parent, options) {
  if (typeof parent === "object" && parent !== null && !(parent instanceof URL))
    [parent, options] = [parent.parentURL, parent];
  if (line === undefined) start();
  const values = [`${specifier}`, `${parent ?? "data:"}`, options?.data];
  ask("register", values, undefined, options?.transferList);
}
