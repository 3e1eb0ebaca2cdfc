// crypto.subtle, which only digests: https://w3c.github.io/webcrypto/#subtlecrypto-interface

import { invalidType } from "joke:errors";
import * as hashing from "joke:hashing";
import { isArrayBuffer, isArrayBufferView } from "joke:types";
import { webInterface } from "../support/classes.js";
import { illegalConstructor, notSupported } from "../support/errors.js";

const ABSENT =
  "encrypt decrypt sign verify generateKey deriveKey deriveBits importKey exportKey wrapKey unwrapKey";

class SubtleCrypto {
  constructor() {
    throw illegalConstructor();
  }

  /** @param {any} algorithm @param {any} data */
  async digest(algorithm, data) {
    const name = `${typeof algorithm === "object" && algorithm !== null ? algorithm.name : algorithm}`;
    if (!isArrayBuffer(data) && !isArrayBufferView(data)) {
      throw invalidType(
        "data",
        "an instance of ArrayBuffer, Buffer, TypedArray, or DataView",
        data,
      );
    }
    if (!/^sha-(?:1|256|384|512)$/i.test(name))
      throw new DOMException("Unrecognized algorithm name", "NotSupportedError");
    const state = hashing.create(name);
    hashing.update(state, isArrayBuffer(data) ? new Uint8Array(data) : data);
    return new Uint8Array(hashing.digest(state)).buffer;
  }
}

for (const name of ABSENT.split(" ")) {
  SubtleCrypto.prototype[name] = () => Promise.reject(notSupported(`crypto.subtle.${name}`));
}
webInterface(SubtleCrypto);

export const subtle = Object.create(SubtleCrypto.prototype);
