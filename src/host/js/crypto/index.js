// The hashes and random numbers of node:crypto: https://nodejs.org/api/crypto.html

import { codedRangeError, invalidType, outOfRange } from "joke:errors";
import * as hashing from "joke:hashing";
import { load } from "joke:host";
import { defineLazily } from "../support/classes.js";
import {
  MAX_INT32,
  requireBoolean,
  requireBytes,
  requireFunction,
  requireInteger,
  requireNumber,
  requireObject,
  requireString,
} from "../support/validate.js";

const { webcrypto } = hashing;
const MAX_HKDF_BLOCKS = 255;
const RANDOM_INTEGER_BYTES = 6;
const RANDOM_INTEGER_LIMIT = 2 ** (8 * RANDOM_INTEGER_BYTES);

const hashes = () => load("crypto/hash.js");
const keys = () => load("crypto/keys.js");

/** Gives a value, or hands it to a callback later. @param {any} callback @param {() => unknown} make */
function answer(callback, make) {
  if (callback === undefined) return make();
  requireFunction(callback, "callback");
  return void setImmediate(callback, null, make());
}

/** The offset and the size count elements. @param {any} target @param {any} [offset] @param {any} [size] */
function randomFillSync(target, offset = 0, size = undefined) {
  requireBytes(target, "buf");
  const unit = target.BYTES_PER_ELEMENT ?? 1;
  const length = target.byteLength / unit;
  requireNumber(offset, "offset", 0, length);
  if (size !== undefined) requireNumber(size, "size", 0, length - offset);
  const [start, count] = [Math.trunc(offset), Math.trunc(size ?? length - offset)];
  hashing.fillRandomly(
    new Uint8Array(target.buffer ?? target, (target.byteOffset ?? 0) + start * unit, count * unit),
  );
  return target;
}

/** @param {any} size @param {unknown} [callback] */
function randomBytes(size, callback) {
  requireNumber(size, "size", 0, MAX_INT32);
  return answer(callback, () => randomFillSync(Buffer.alloc(Math.trunc(size))));
}

/** @param {any[]} values */
function randomInt(...values) {
  const [min, max, callback] =
    values[1] === undefined || typeof values[1] === "function" ? [0, ...values] : values;
  if (!Number.isSafeInteger(min)) throw invalidType("min", "a safe integer", min);
  if (!Number.isSafeInteger(max)) throw invalidType("max", "a safe integer", max);
  if (max <= min) throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  const range = max - min;
  if (range >= RANDOM_INTEGER_LIMIT)
    throw outOfRange("max - min", `<= ${RANDOM_INTEGER_LIMIT - 1}`, range);
  return answer(callback, () => {
    // A draw from the uneven remainder would favour the small numbers.
    for (;;) {
      const draw = randomFillSync(Buffer.alloc(RANDOM_INTEGER_BYTES)).readUIntBE(
        0,
        RANDOM_INTEGER_BYTES,
      );
      if (draw < RANDOM_INTEGER_LIMIT - (RANDOM_INTEGER_LIMIT % range)) return min + (draw % range);
    }
  });
}

/** @param {Function | undefined} done @param {any[]} values */
function derive(done, [password, salt, iterations, length, digest]) {
  const { toBytes } = keys();
  requireString(digest, "digest");
  [password, salt] = [toBytes(password, "password"), toBytes(salt, "salt")];
  requireInteger(iterations, "iterations", 1, MAX_INT32);
  requireInteger(length, "keylen", 0, MAX_INT32);
  if (hashing.create(digest) === undefined) throw hashes().invalidDigest(digest);
  return hashing.pbkdf2(done, digest, password, salt, iterations, length);
}

/** https://www.rfc-editor.org/rfc/rfc5869 @param {any[]} values */
function hkdfSync(...[digest, key, salt, info, length]) {
  const { toBytes, toKeyBytes } = keys();
  requireString(digest, "digest");
  [key, salt, info] = [toKeyBytes(key, "ikm"), toBytes(salt, "salt"), toBytes(info, "info")];
  requireInteger(length, "length", 0, MAX_INT32);
  const sign = (/** @type {unknown} */ secret, /** @type {Uint8Array[]} */ ...parts) =>
    new (hashes().Hmac)(digest, secret).update(Buffer.concat(parts)).digest();
  const secret = sign(salt, key);
  const count = Math.ceil(length / secret.length);
  if (count > MAX_HKDF_BLOCKS)
    throw codedRangeError("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
  const blocks = [Buffer.alloc(0)];
  while (blocks.length <= count)
    blocks.push(sign(secret, blocks.at(-1), info, Uint8Array.of(blocks.length)));
  return new Uint8Array(Buffer.concat(blocks, length)).buffer;
}

/** Packages read these as they load, though joke has none of the functions that take them. */
const constants = Object.freeze({
  __proto__: null,
  RSA_PKCS1_PADDING: 1,
  RSA_NO_PADDING: 3,
  RSA_PKCS1_OAEP_PADDING: 4,
  RSA_X931_PADDING: 5,
  RSA_PKCS1_PSS_PADDING: 6,
  RSA_PSS_SALTLEN_DIGEST: -1,
  RSA_PSS_SALTLEN_MAX_SIGN: -2,
  RSA_PSS_SALTLEN_AUTO: -2,
});

const crypto = {
  constants,
  hkdfSync,
  hkdf: (/** @type {unknown[]} */ ...values) =>
    answer(values[5] ?? null, () => hkdfSync(...values)),
  randomBytes,
  randomFillSync,
  randomInt,
  webcrypto,
  pseudoRandomBytes: randomBytes,
  createHash: (/** @type {unknown[]} */ ...values) => new (hashes().Hash)(...values),
  createHmac: (/** @type {unknown[]} */ ...values) => new (hashes().Hmac)(...values),
  getHashes: () => [
    "md5",
    "sha1",
    "sha224",
    "sha256",
    "sha384",
    "sha512",
    "sha512-224",
    "sha512-256",
  ],
  getFips: () => 0,
  getRandomValues: (/** @type {unknown} */ array) => webcrypto.getRandomValues(array),
  pbkdf2Sync: (/** @type {unknown[]} */ ...values) => derive(undefined, values),

  pbkdf2(/** @type {any[]} */ ...values) {
    requireFunction(values.at(-1), "callback");
    derive(values.pop(), values);
  },

  hash(
    /** @type {unknown} */ algorithm,
    /** @type {unknown} */ data,
    /** @type {any} */ options = "hex",
  ) {
    const settings = typeof options === "string" ? { outputEncoding: options } : options;
    requireObject(settings, "options");
    return new (hashes().Hash)(algorithm, settings)
      .update(data)
      .digest(settings.outputEncoding ?? "hex");
  },

  randomFill(/** @type {unknown} */ target, /** @type {any[]} */ ...rest) {
    const callback = rest.pop() ?? null;
    answer(callback, () => randomFillSync(target, ...rest));
  },

  /** No entropy is ever cached. */
  randomUUID(/** @type {any} */ options = {}) {
    requireObject(options, "options");
    requireBoolean(options.disableEntropyCache ?? false, "options.disableEntropyCache");
    return webcrypto.randomUUID();
  },

  timingSafeEqual(/** @type {any} */ left, /** @type {any} */ right) {
    requireBytes(left, "buf1");
    requireBytes(right, "buf2");
    if (left.byteLength === right.byteLength) return hashing.equalInConstantTime(left, right);
    throw codedRangeError(
      "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH",
      "Input buffers must have the same byte length",
    );
  },
};

defineLazily(crypto, "Hash", () => hashes().Hash);
defineLazily(crypto, "Hmac", () => hashes().Hmac);
defineLazily(crypto, "KeyObject", () => keys().KeyObject);
defineLazily(crypto, "createSecretKey", () => keys().createSecretKey);
defineLazily(crypto, "subtle", () => webcrypto.subtle);

export default crypto;
