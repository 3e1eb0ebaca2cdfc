// node:zlib: https://nodejs.org/api/zlib.html

import * as compression from "joke:compression";
import { callable, defineHidden } from "../support/classes.js";
import {
  MAX_UINT32,
  requireFunction,
  requireInteger,
  requireTextOrView,
} from "../support/validate.js";
import { codes, constants } from "./constants.js";
import { ZlibBase, toBuffer, tooLarge } from "./streams.js";

/** @type {Record<string, any>} */
const zlib = {
  crc32(/** @type {unknown} */ data, value = 0) {
    requireTextOrView(data);
    requireInteger(value, "value", 0, MAX_UINT32);
    return compression.crc32(data, value);
  },
};

/** @param {any} engine @param {Buffer} buffer */
const result = (engine, buffer) => (engine._info ? { buffer, engine } : buffer);

/** @param {any} engine @param {unknown} data @param {import("../fs/forms.js").Callback} callback */
function convert(engine, data, callback) {
  requireFunction(callback, "callback");
  /** @type {Buffer[]} */
  const chunks = [];
  let size = 0;
  engine.on("data", (/** @type {Buffer} */ chunk) => {
    chunks.push(chunk);
    if ((size += chunk.length) > engine._maxOutputLength)
      engine.destroy(tooLarge(engine._maxOutputLength));
  });
  engine.on("error", callback).on("end", () => {
    if (engine.errored) return;
    engine.close();
    callback(null, result(engine, Buffer.concat(chunks)));
  });
  engine.end(toBuffer(data));
}

const MODES = {
  Deflate: constants.DEFLATE,
  Inflate: constants.INFLATE,
  Gzip: constants.GZIP,
  Gunzip: constants.GUNZIP,
  DeflateRaw: constants.DEFLATERAW,
  InflateRaw: constants.INFLATERAW,
  Unzip: constants.UNZIP,
  BrotliCompress: constants.BROTLI_ENCODE,
  BrotliDecompress: constants.BROTLI_DECODE,
};

for (const [name, mode] of Object.entries(MODES)) {
  /** @this {any} @param {unknown} [options] */
  const construct = function (options) {
    if (!(this instanceof Engine)) return new Engine(options);
    return Reflect.apply(ZlibBase, this, [options, mode]);
  };
  Reflect.defineProperty(construct, "name", { value: name });
  const Engine = callable(construct, class extends ZlibBase {});
  const verb = name[0].toLowerCase() + name.slice(1);
  zlib[name] = Engine;
  zlib[`create${name}`] = (/** @type {unknown} */ options) => new Engine(options);
  zlib[verb] = (/** @type {any[]} */ ...[data, options, callback]) =>
    typeof options === "function"
      ? convert(new Engine(), data, options)
      : convert(new Engine(options), data, callback);
  zlib[`${verb}Sync`] = (/** @type {any[]} */ ...[data, options]) => {
    const engine = new Engine(options);
    try {
      return result(engine, engine._processChunk(toBuffer(data), engine._finishFlushFlag));
    } finally {
      engine._handle.close();
      engine._handle = null;
    }
  };
}

Reflect.defineProperty(zlib, "constants", { value: constants, enumerable: true });
Reflect.defineProperty(zlib, "codes", { value: codes, enumerable: true });
// Older packages read the constants from the module itself.
for (const name of Object.keys(constants))
  if (!name.startsWith("BROTLI")) defineHidden(zlib, name, constants[name]);

export default zlib;
