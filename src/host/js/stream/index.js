// node:stream: https://nodejs.org/api/stream.html

import { load } from "joke:host";
import { defineLazily, PROMISIFY } from "../support/classes.js";
import { Duplex } from "./duplex.js";
import { Stream } from "./legacy.js";
import { Readable } from "./readable.js";
import { getDefaultHighWaterMark, legacyHelpers, setDefaultHighWaterMark } from "./side.js";
import { isDestroyed, isDisturbed, isErrored, isReadable, isWritable } from "./status.js";
import { PassThrough, Transform } from "./transform.js";
import { Writable } from "./writable.js";

for (const name of ["pipeline", "finished"]) {
  defineLazily(Stream, name, () => {
    const withCallback = load(`stream/${name}.js`)[name];
    defineLazily(withCallback, PROMISIFY, () => load("stream/promises.js")[name]);
    return withCallback;
  });
}
defineLazily(Stream, "promises", () => load("stream/promises.js").default);
defineLazily(Stream, "addAbortSignal", () => load("stream/abort.js").addAbortSignal);
defineLazily(Stream, "destroy", () => load("stream/abort.js").destroyAny);
defineLazily(Stream, "compose", () => load("stream/duplex_from.js").compose);
defineLazily(Stream, "duplexPair", () => load("stream/duplex_from.js").duplexPair);

Object.assign(Readable, { isDisturbed });

export default Object.assign(Stream, legacyHelpers, {
  Stream,
  Readable,
  Writable,
  Duplex,
  Transform,
  PassThrough,
  isDestroyed,
  isDisturbed,
  isErrored,
  isReadable,
  isWritable,
  getDefaultHighWaterMark,
  setDefaultHighWaterMark,
});
