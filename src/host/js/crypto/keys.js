// Secret keys, which are the only kind: https://nodejs.org/api/crypto.html#class-keyobject

import { invalidType } from "joke:errors";
import * as hashing from "joke:hashing";
import { isAnyArrayBuffer, isArrayBufferView } from "joke:types";
import { requireObject, requireOneOf } from "../support/validate.js";

/** @type {WeakMap<object, Buffer>} */
const secrets = new WeakMap();

/** @param {any} data @param {string} name @param {string} [encoding] @returns {Buffer} */
export function toBytes(data, name, encoding) {
  if (typeof data === "string") return Buffer.from(data, encoding);
  if (isAnyArrayBuffer(data)) return Buffer.from(data);
  if (isArrayBufferView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  throw invalidType(
    name,
    "of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView",
    data,
  );
}

/** @param {any} key @param {string} name @param {string} [encoding] */
export function toKeyBytes(key, name, encoding) {
  return secrets.get(key) ?? toBytes(key, name, encoding);
}

export class KeyObject {
  /** @param {unknown} handle */
  constructor(handle) {
    if (handle !== secrets) throw invalidType("handle", "of type object", handle);
  }

  get type() {
    return "secret";
  }

  get symmetricKeySize() {
    return secrets.get(this).length;
  }

  /** @param {unknown} other */
  equals(other) {
    if (!(other instanceof KeyObject))
      throw invalidType("otherKeyObject", "an instance of KeyObject", other);
    return hashing.equalInConstantTime(secrets.get(this), secrets.get(other));
  }

  export(options = { format: undefined }) {
    requireObject(options, "options");
    requireOneOf(options.format, "options.format", [undefined, "buffer", "jwk"]);
    const bytes = Buffer.from(secrets.get(this));
    return options.format === "jwk" ? { kty: "oct", k: bytes.toString("base64url") } : bytes;
  }

  get [Symbol.toStringTag]() {
    return "KeyObject";
  }
}

/** @param {unknown} bytes @param {string} [encoding] */
export function createSecretKey(bytes, encoding) {
  const key = new KeyObject(secrets);
  secrets.set(key, Buffer.from(toBytes(bytes, "key", encoding)));
  return key;
}

/** @param {any} value */
export const isKeyObject = (value) => secrets.has(value);
