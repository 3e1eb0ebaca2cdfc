// `buffer.transcode`: https://nodejs.org/api/buffer.html#buffertranscodesource-fromenc-toenc

import { codedError, invalidType } from "joke:errors";
import { isUint8Array } from "joke:types";
import { canonicalEncoding } from "./string_decoder.js";

/** What each encoding cannot hold. @type {Record<string, RegExp>} */
const FOREIGN = {
  __proto__: null,
  ascii: /[^\0-\x7f]/gu,
  latin1: /[^\0-\xff]/gu,
  utf8: /\p{Surrogate}/gu,
  utf16le: /\p{Surrogate}/gu,
};

/** @param {unknown} source @param {string} from @param {string} to */
export function transcode(source, from, to) {
  if (!isUint8Array(source))
    throw invalidType("source", "an instance of Buffer or Uint8Array", source);
  [from, to] = [canonicalEncoding(from), canonicalEncoding(to)];
  if (!(from in FOREIGN && to in FOREIGN)) {
    const code = "U_ILLEGAL_ARGUMENT_ERROR";
    throw codedError(code, `Unable to transcode Buffer [${code}]`);
  }
  return Buffer.from(Buffer.from(source).toString(from).replace(FOREIGN[to], "?"), to);
}
