// The thread that runs the hooks of `module.register`.

import { builtin } from "joke:host";
import { self } from "../worker_threads/inside.js";
import { Line } from "./line.js";

/** Oldest first. @type {Record<string, Function>[]} */
const registered = [];
const line = new Line(self.workerData);
const STEPS = ["resolve", "load"];
let isBusy = false;

/** @param {string} kind @param {string} subject @param {object} context */
function runChain(kind, subject, context) {
  /** @param {Record<string, Function>[]} rest */
  const link = (rest) => async (/** @type {string} */ given, /** @type {object} */ changes) => {
    Object.assign(context, changes);
    if (rest.length > 0) return rest.at(-1)[kind](given, context, link(rest.slice(0, -1)));
    line.send("next", [given, context]);
    const answer = line.receiveNow();
    return Line.unwrap(answer.kind, answer.values);
  };
  return link(registered.filter((hooks) => hooks[kind]))(subject, context);
}

/** @param {(url: string) => Promise<any>} importModule @param {any[]} values */
async function register(importModule, [specifier, parentURL, data]) {
  const fromParent = builtin("module").registerHooks({
    resolve: (/** @type {any[]} */ ...[wanted, context, next]) =>
      next(wanted, wanted === specifier ? { parentURL } : context),
  });
  const hooks = await importModule(specifier).finally(() => fromParent.deregister());
  await hooks.initialize?.(data);
  registered.push(hooks);
}

/** @param {(url: string) => Promise<any>} importModule */
export function main(importModule) {
  /** @param {{ kind: string, values: any[] }} request */
  const answer = async ({ kind, values }) => {
    // A hook that can never settle then ends this thread, rather than hang the other.
    line.port.unref();
    isBusy = true;
    try {
      const isStep = STEPS.includes(kind);
      const result = isStep ? runChain(kind, values[0], values[1]) : register(importModule, values);
      line.send("return", [await result]);
    } catch (error) {
      line.sendError(error);
    }
    isBusy = false;
    line.port.ref();
  };
  line.port.on("message", answer);
  const UNSETTLED_STATUS = 13;
  process.on("beforeExit", () => isBusy && process.exit(UNSETTLED_STATUS));
  process.on("exit", (/** @type {number} */ status) => line.send("exit", [status]));
}
