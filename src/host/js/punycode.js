// node:punycode, which is deprecated but which older packages load. The codec is the `idna` crate's.

import { punycodeDecode, punycodeEncode } from "joke:web";

/** @param {string | undefined} result */
function checked(result) {
  if (result === undefined) throw new RangeError("Invalid input");
  return result;
}

const decode = (/** @type {string} */ text) => checked(punycodeDecode(text));
const encode = (/** @type {string} */ text) => checked(punycodeEncode(text));

/** In an email address, only the domain changes. @param {string} name @param {(label: string) => string} convert */
function mapLabels(name, convert) {
  const start = name.indexOf("@") + 1;
  return (
    name.slice(0, start) +
    name
      .slice(start)
      .split(/[.\u3002\uff0e\uff61]/)
      .map(convert)
      .join(".")
  );
}

export default {
  version: "2.1.0",
  ucs2: {
    decode: (/** @type {string} */ text) =>
      Array.from(text, (character) => character.codePointAt(0)),
    encode: (/** @type {number[]} */ codePoints) =>
      codePoints.map((codePoint) => String.fromCodePoint(codePoint)).join(""),
  },
  decode,
  encode,
  toASCII: (/** @type {string} */ name) =>
    mapLabels(name, (label) => (/[^\0-\x7f]/.test(label) ? `xn--${encode(label)}` : label)),
  toUnicode: (/** @type {string} */ name) =>
    mapLabels(name, (label) =>
      label.startsWith("xn--") ? decode(label.slice(4).toLowerCase()) : label,
    ),
};
