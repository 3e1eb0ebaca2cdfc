// Hash and Hmac: https://nodejs.org/api/crypto.html#class-hash

import { codedError, codedTypeError, invalidValue } from "joke:errors";
import * as hashing from "joke:hashing";
import { builtin } from "joke:host";
import { callable, defineHidden } from "../support/classes.js";
import { unknownEncoding } from "../support/errors.js";
import { requireString, requireTextOrView } from "../support/validate.js";
import { toKeyBytes } from "./keys.js";

const { Transform } = builtin("stream");
const STATE = /** @type {any} */ (Symbol("state"));
const OPTIONS = Symbol("options");
const IS_FINISHED = /** @type {any} */ (Symbol("isFinished"));

/** @param {string} name */
export function invalidDigest(name) {
  return codedTypeError("ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${name}`);
}

/** @param {any} hash */
function unfinished(hash) {
  if (hash[IS_FINISHED]) throw codedError("ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
  return hash[STATE];
}

/** @param {any} hash @param {unknown} state @param {any} options */
function setUp(hash, state, options) {
  if (
    options?.outputLength !== undefined &&
    options.outputLength !== hashing.digest(state).length
  ) {
    throw invalidValue(
      "options.outputLength",
      "is not the length of this digest",
      options.outputLength,
    );
  }
  hash[STATE] = state;
  hash[OPTIONS] = options;
  hash[IS_FINISHED] = false;
}

class Digester extends Transform {
  /** @param {any} data @param {any} [encoding] */
  update(data, encoding) {
    const state = unfinished(this);
    requireTextOrView(data);
    const isPlain =
      typeof data !== "string" || !encoding || encoding === "utf8" || encoding === "buffer";
    hashing.update(state, isPlain ? data : Buffer.from(data, encoding));
    return this;
  }

  /** @param {any} [encoding] */
  digest(encoding) {
    const isText = Boolean(encoding) && encoding !== "buffer";
    if (isText && !Buffer.isEncoding(encoding)) throw unknownEncoding(encoding);
    const digest = hashing.digest(unfinished(this));
    this[IS_FINISHED] = true;
    return isText ? digest.toString(encoding) : digest;
  }

  /** @param {unknown} chunk @param {string} encoding @param {Function} callback */
  _transform(chunk, encoding, callback) {
    this.update(chunk, encoding);
    callback();
  }

  /** @param {Function} callback */
  _flush(callback) {
    callback(null, hashing.digest(this[STATE]));
  }
}

// Few hashes are used as streams, so each becomes one only when it must.
for (const side of ["_readableState", "_writableState"]) {
  Reflect.defineProperty(Digester.prototype, side, {
    configurable: true,
    get() {
      if (this[STATE] === undefined) return undefined;
      for (const each of ["_readableState", "_writableState"]) defineHidden(this, each, undefined);
      Reflect.apply(Transform, this, [this[OPTIONS]]);
      return this[side];
    },
    set(value) {
      defineHidden(this, side, value);
    },
  });
}

export const Hash = callable(
  /** @this {any} @param {any} algorithm @param {unknown} [options] */
  function Hash(algorithm, options) {
    if (!(this instanceof Hash)) return Reflect.construct(Hash, [algorithm, options]);
    if (algorithm instanceof Hash) return setUp(this, hashing.copy(unfinished(algorithm)), options);
    requireString(algorithm, "algorithm");
    const state = hashing.create(algorithm);
    if (state === undefined) throw new Error("Digest method not supported");
    return setUp(this, state, options);
  },
  class extends Digester {
    /** @param {unknown} [options] */
    copy(options) {
      return new Hash(this, options);
    }
  },
);

export const Hmac = callable(
  /** @this {any} @param {any} algorithm @param {unknown} key @param {any} [options] */
  function Hmac(algorithm, key, options) {
    if (!(this instanceof Hmac)) return Reflect.construct(Hmac, [algorithm, key, options]);
    requireString(algorithm, "hmac");
    const state = hashing.create(algorithm, toKeyBytes(key, "key", options?.encoding));
    if (state === undefined) throw invalidDigest(algorithm);
    return setUp(this, state, { ...options, encoding: undefined });
  },
  class extends Digester {},
);
