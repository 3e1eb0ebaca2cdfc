// node:querystring: https://nodejs.org/api/querystring.html

const ESCAPED_BYTE = /%([0-9a-f]{2})/gi;
const DEFAULT_MOST_KEYS = 1000;

/** @param {unknown} value */
function escape(value) {
  const text = typeof value === "object" ? String(value) : `${value}`;
  try {
    return encodeURIComponent(text);
  } catch {
    throw Object.assign(new URIError("URI malformed"), { code: "ERR_INVALID_URI" });
  }
}

/** A `%` that starts no escape stays as it is. @param {string} text @param {boolean} [decodesSpaces] */
function unescapeBuffer(text, decodesSpaces) {
  const bytes = Buffer.from(decodesSpaces ? text.replaceAll("+", " ") : text).toString("latin1");
  return Buffer.from(
    bytes.replace(ESCAPED_BYTE, (_, digits) => String.fromCharCode(Number.parseInt(digits, 16))),
    "latin1",
  );
}

/** @param {string} text @param {boolean} [decodesSpaces] */
function unescape(text, decodesSpaces) {
  try {
    return decodeURIComponent(text);
  } catch {
    return unescapeBuffer(text, decodesSpaces).toString();
  }
}

/** @param {unknown} value */
function toText(value) {
  const isShown =
    typeof value === "string" ||
    typeof value === "bigint" ||
    typeof value === "boolean" ||
    Number.isFinite(value);
  return isShown ? `${value}` : "";
}

/** @param {any} object @param {string} [separator] @param {string} [equals] @param {{ encodeURIComponent?: Function }} [options] */
function stringify(object, separator, equals, options) {
  if (typeof object !== "object" || object === null) return "";
  const encode =
    typeof options?.encodeURIComponent === "function"
      ? options.encodeURIComponent
      : querystring.escape;
  const pairs = Object.keys(object).flatMap((key) => {
    const start = encode(key) + (equals || "=");
    const value = object[key];
    return Array.from(
      Array.isArray(value) ? value : [value],
      (each) => start + encode(toText(each)),
    );
  });
  return pairs.join(separator || "&");
}

/** @param {unknown} text @param {string} [separator] @param {string} [equals] @param {{ maxKeys?: number, decodeURIComponent?: Function }} [options] */
function parse(text, separator, equals, options) {
  const result = { __proto__: null };
  if (typeof text !== "string" || text === "") return result;
  const decoder =
    typeof options?.decodeURIComponent === "function"
      ? options.decodeURIComponent
      : querystring.unescape;
  /** @param {string} part */
  const decode = (part) => {
    if (decoder === unescape && !part.includes("%")) return part.replaceAll("+", " ");
    const escaped = part.replaceAll("+", decoder === unescape ? " " : "%20");
    try {
      return escaped === "" ? "" : decoder(escaped);
    } catch {
      return unescape(escaped, true);
    }
  };
  const mostKeys = typeof options?.maxKeys === "number" ? options.maxKeys : DEFAULT_MOST_KEYS;
  const sign = equals ? String(equals) : "=";
  for (const pair of text.split(
    separator ? String(separator) : "&",
    mostKeys > 0 && mostKeys < Infinity ? mostKeys : undefined,
  )) {
    if (pair === "") continue;
    const position = pair.includes(sign) ? pair.indexOf(sign) : pair.length;
    const key = decode(pair.slice(0, position));
    const value = decode(pair.slice(position + sign.length));
    if (result[key] === undefined) result[key] = value;
    else if (Array.isArray(result[key])) result[key].push(value);
    else result[key] = [result[key], value];
  }
  return result;
}

/** Scripts may replace `escape` and `unescape`, which the other functions then use. */
const querystring = {
  unescapeBuffer,
  unescape,
  escape,
  stringify,
  encode: stringify,
  parse,
  decode: parse,
};
export default querystring;
