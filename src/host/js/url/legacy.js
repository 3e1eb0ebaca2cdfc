// The URL functions that are older than the standard: https://nodejs.org/api/url.html#legacy-url-api

import { codedTypeError, invalidType, invalidValue } from "joke:errors";
import { builtin } from "joke:host";
import querystring from "../querystring.js";
import { callable } from "../support/classes.js";
import { requireObject, requireString } from "../support/validate.js";

const FIELDS = [
  "protocol",
  "slashes",
  "auth",
  "host",
  "port",
  "hostname",
  "hash",
  "search",
  "query",
  "pathname",
  "path",
  "href",
];
/** These have a host only after `//`, and always have a path. */
const SLASHED = /^(?:https?|ftp|gopher|file|wss?):$/;
const UNSAFE_IN_PATH = /[\t\n\r "'<>\\^`{|}]/g;
const ENDS_HOST = /[ "%';<>\\^`{|}]/;
const FORBIDDEN_IN_HOST = /[\0\t\n\r #%/:<>?@[\\\]^|]/;

/** @param {string} character */
function percentEncode(character) {
  return `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
}

/** @param {string} input */
function invalidUrl(input) {
  return Object.assign(codedTypeError("ERR_INVALID_URL", "Invalid URL"), { input });
}

/** @param {string} text @param {string} separator @returns {[string, string | null]} The second part keeps the separator. */
function cutAt(text, separator) {
  const position = text.indexOf(separator);
  return position < 0 ? [text, null] : [text.slice(0, position), text.slice(position)];
}

/** Fills in the credentials, host and port, and gives what follows them. @param {any} url @param {string} text @param {string} input */
function takeAuthority(url, text, input) {
  const { length } = /^[^/?#]*/.exec(text)[0];
  const authority = text.slice(0, length).replace(/[\t\n\r]/g, "");
  const at = authority.lastIndexOf("@");
  if (at >= 0) url.auth = decodeURIComponent(authority.slice(0, at));
  const [host] = authority.slice(at + 1).split(ENDS_HOST, 1);
  const [, name, port] = /^([^]*?)(?::(\d*))?$/.exec(host);
  const isIPv6 = name.startsWith("[") && name.endsWith("]");
  if (!isIPv6 && name.includes(":")) throw invalidValue("url", "has an invalid port", input);
  let hostname = name.length > 255 ? "" : name.toLowerCase();
  if (/[^\0-\x7f]/.test(hostname)) hostname = builtin("url").domainToASCII(hostname) || "%";
  if (FORBIDDEN_IN_HOST.test(isIPv6 ? hostname.slice(1, -1).replaceAll(":", "") : hostname))
    throw invalidUrl(input);
  url.port = port || null;
  url.host = port ? `${hostname}:${port}` : hostname;
  url.hostname = isIPv6 ? hostname.slice(1, -1) : hostname;
  const rest = authority.slice(at + 1 + host.length) + text.slice(length);
  return isIPv6 && rest[0] !== "/" ? `/${rest}` : rest;
}

/** Works out the fields that repeat others. @param {any} url */
function complete(url) {
  url.path = url.pathname || url.search ? (url.pathname ?? "") + (url.search ?? "") : null;
  url.href = url.format();
  return url;
}

/** @param {string} path @param {boolean} isRooted */
function removeDotSegments(path, isRooted) {
  const kept = [];
  const segments = path.replace(/^\//, "").split("/");
  for (const segment of segments) {
    if (segment === ".." && (isRooted || (kept.length > 0 && kept.at(-1) !== ".."))) kept.pop();
    else if (segment !== ".") kept.push(segment);
  }
  if (segments.at(-1) === "." || segments.at(-1) === "..") kept.push("");
  return (isRooted ? "/" : "") + kept.join("/");
}

/** @param {any} source @param {string[]} names */
function pick(source, names) {
  return Object.fromEntries(names.map((name) => [name, source[name]]));
}

/** In a scheme without slashes, such as `mailto:`, the host acts as the first segment of the path. @param {any} url */
function opaquePath(url) {
  const start = url.host && !url.slashes ? `${url.auth ? `${url.auth}@` : ""}${url.host}` : "";
  return start + (url.pathname ?? "");
}

export const Url = callable(
  function Url() {
    for (const field of FIELDS) this[field] = null;
  },
  class {
    /** @this {any} @param {string} input @param {boolean} [parsesQuery] @param {boolean} [slashesDenoteHost] */
    parse(input, parsesQuery, slashesDenoteHost) {
      requireString(input, "url");
      const trimmed = input
        .replace(/^[\0- \xa0\ufeff]+/, "")
        .replace(/(?<![\0- \xa0\ufeff])[\0- \xa0\ufeff]+$/, "");
      let rest = trimmed.replace(/^[^?#]*/, (start) => start.replaceAll("\\", "/"));
      const isSimplePath = !slashesDenoteHost && /^\/\/?(?!\/)[^?\s#@]*(?:\?[^\s#]*)?$/.test(rest);

      this.protocol = /^[a-z\d.+-]+:/i.exec(rest)?.[0].toLowerCase() ?? null;
      rest = rest.slice(this.protocol?.length ?? 0);
      const isScript = this.protocol === "javascript:";
      const mayHaveHost =
        !isScript && Boolean(slashesDenoteHost || this.protocol || /^\/\/[^@/]+@[^@/]/.test(rest));
      if (mayHaveHost && rest.startsWith("//")) {
        this.slashes = true;
        rest = rest.slice(2);
      }
      if (this.slashes || (mayHaveHost && this.protocol && !SLASHED.test(this.protocol)))
        rest = takeAuthority(this, rest, input);
      if (!isScript && !isSimplePath) rest = rest.replace(UNSAFE_IN_PATH, percentEncode);

      [rest, this.hash] = cutAt(rest, "#");
      [rest, this.search] = cutAt(rest, "?");
      this.query = parsesQuery
        ? querystring.parse(this.search?.slice(1))
        : (this.search?.slice(1) ?? null);
      this.pathname = rest || (this.hostname && SLASHED.test(this.protocol) ? "/" : null);
      return complete(this);
    }

    /** @this {any} */
    format() {
      const auth = this.auth ? `${encodeURIComponent(this.auth).replaceAll("%3A", ":")}@` : "";
      const hostname =
        this.hostname?.includes(":") && this.hostname[0] !== "["
          ? `[${this.hostname}]`
          : this.hostname;
      const address = this.host || (hostname ? hostname + (this.port ? `:${this.port}` : "") : "");
      const protocol =
        this.protocol && !this.protocol.endsWith(":") ? `${this.protocol}:` : this.protocol || "";
      const query = typeof this.query === "object" ? querystring.stringify(this.query) : "";
      const prefixed = (/** @type {string} */ sign, /** @type {string} */ text) =>
        text && text[0] !== sign ? sign + text : text || "";

      const hasSlashes = this.slashes || (SLASHED.test(protocol) && address !== "");
      const path = (this.pathname || "").replace(/[#?]/g, percentEncode);
      const authority =
        (hasSlashes || protocol === "file:" ? "//" : "") + (address && auth + address);
      const search = prefixed("?", this.search || query).replaceAll("#", "%23");
      return (
        protocol +
        authority +
        (hasSlashes ? prefixed("/", path) : path) +
        search +
        prefixed("#", this.hash)
      );
    }

    /** @param {any} relative */
    resolve(relative) {
      return this.resolveObject(relative).format();
    }

    /** Follows RFC 3986, section 5.2. @this {any} @param {any} given */
    resolveObject(given) {
      const relative = parse(given, false, true);
      const result = Object.assign(new Url(), this, { hash: relative.hash });
      if (relative.href === "") return complete(result);
      const protocol = relative.protocol ?? this.protocol;
      const isSlashed = SLASHED.test(protocol);
      if (protocol !== this.protocol && (!isSlashed || relative.host || protocol === "file:")) {
        return complete(Object.assign(result, relative));
      }
      if (relative.slashes) {
        const auth = relative.auth ?? (relative.host === this.host ? this.auth : null);
        const pathname = relative.pathname
          ? removeDotSegments(relative.pathname, true)
          : isSlashed && relative.host
            ? "/"
            : null;
        return complete(Object.assign(result, relative, { protocol, auth, pathname }));
      }
      // A special scheme that names no host takes the first segment for one.
      if (protocol !== this.protocol)
        return parse(`${protocol}//${relative.href.slice(protocol.length).replace(/^\/+/, "")}`);

      const [basePath, path] = [opaquePath(this), opaquePath(relative)];
      if (path === "")
        return complete(
          Object.assign(
            result,
            relative.search === null ? {} : pick(relative, ["search", "query"]),
          ),
        );
      const merged =
        path[0] === "/" ? path : basePath.slice(0, basePath.lastIndexOf("/") + 1) + path;
      const pathname = removeDotSegments(merged, merged[0] === "/" || Boolean(this.slashes));
      Object.assign(result, pick(relative, ["search", "query"]), { pathname: pathname || null });
      if (this.slashes || !protocol || isSlashed) return complete(result);
      return complete(
        Object.assign(
          result,
          parse(protocol + pathname.replace(/^\/\//, "/./")),
          pick(relative, ["search", "query", "hash"]),
        ),
      );
    }
  },
);

/** @param {any} input @param {boolean} [parsesQuery] @param {boolean} [slashesDenoteHost] @returns {any} */
export function parse(input, parsesQuery, slashesDenoteHost) {
  return input instanceof Url ? input : new Url().parse(input, parsesQuery, slashesDenoteHost);
}

/** @param {URL} url @param {any} options */
function formatStandard(url, options) {
  if (options) requireObject(options, "options");
  const { auth = true, fragment = true, search = true, unicode = false } = options || {};
  const copy = new URL(url.href);
  if (!auth) copy.username = copy.password = "";
  if (!fragment) copy.hash = "";
  if (!search) copy.search = "";
  if (!unicode || copy.hostname === "") return copy.href;
  const start = copy.href.indexOf(
    copy.hostname,
    copy.href.indexOf(copy.username || copy.password ? "@" : "//"),
  );
  const hostname = builtin("url").domainToUnicode(copy.hostname) || copy.hostname;
  return copy.href.slice(0, start) + hostname + copy.href.slice(start + copy.hostname.length);
}

/** @param {any} url @param {object} [options] @returns {string} */
export function format(url, options) {
  if (url instanceof URL) return formatStandard(url, options);
  if (typeof url === "string") return parse(url).format();
  if (typeof url !== "object" || url === null)
    throw invalidType("urlObject", "one of type object or string", url);
  return Url.prototype.format.call(url);
}

/** @param {any} base @param {any} relative */
export function resolve(base, relative) {
  return parse(base, false, true).resolve(relative);
}

/** @param {any} base @param {any} relative */
export function resolveObject(base, relative) {
  return base ? parse(base, false, true).resolveObject(relative) : relative;
}

/** @param {any} url */
export function urlToHttpOptions(url) {
  requireObject(url, "url");
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  const options = {
    __proto__: null,
    ...url,
    protocol,
    hostname: hostname?.replace(/^\[(.*)\]$/, "$1"),
    hash,
    search,
    pathname,
  };
  Object.assign(options, { path: `${pathname || ""}${search || ""}`, href });
  if (port !== "") options.port = Number(port);
  if (username || password)
    options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return options;
}
