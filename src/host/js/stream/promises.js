// node:stream/promises: https://nodejs.org/api/stream.html#streams-promises-api

import { requireBoolean } from "../support/validate.js";
import { finished as watch } from "./finished.js";
import { runPipeline } from "./pipeline.js";
import { isIterable, isNodeStream, isWebPair, isWebStream } from "./status.js";

/** @param {any} stream @param {any} [options] @returns {Promise<void>} */
export function finished(stream, options) {
  if (options?.cleanup) requireBoolean(options.cleanup, "cleanup");
  return new Promise((resolve, reject) => {
    const stop = watch(stream, options, (error) => {
      if (options?.cleanup) stop();
      if (error) reject(error);
      else resolve();
    });
  });
}

/** @param {any[]} stages And then, perhaps, the options. */
export function pipeline(...stages) {
  return new Promise((resolve, reject) => {
    const last = stages.at(-1);
    const isStage = isNodeStream(last) || isIterable(last) || isWebStream(last) || isWebPair(last);
    const options =
      typeof last === "object" && last !== null && !isStage ? stages.pop() : undefined;
    runPipeline(stages, (error, result) => (error ? reject(error) : resolve(result)), options);
  });
}

export default { finished, pipeline };
