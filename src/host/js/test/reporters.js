// node:test/reporters: https://nodejs.org/api/test.html#test-reporters

import { Transform } from "../stream/transform.js";
import { FORMATS } from "./formats.js";

/** @param {"dot" | "tap"} name */
function generatorFor(name) {
  return async function* (/** @type {AsyncIterable<any>} */ events) {
    const reporter = new FORMATS[name]();
    for await (const event of events) {
      const text = reporter.format(event);
      if (text !== "") yield text;
    }
  };
}

/** Gives a stream, with or without `new`. */
function spec() {
  const reporter = new FORMATS.spec();
  return new Transform({
    writableObjectMode: true,
    transform: (event, _, callback) => callback(null, reporter.format(event)),
  });
}

export default { spec, dot: generatorFor("dot"), tap: generatorFor("tap") };
