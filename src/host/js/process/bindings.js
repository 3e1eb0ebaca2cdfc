// What old packages still take from `process.binding`.

import { builtin, load } from "joke:host";
import { notSupported } from "../support/errors.js";

/** @type {Record<string, () => unknown>} */
const BINDINGS = {
  __proto__: null,
  buffer: () => ({
    kMaxLength: builtin("buffer").kMaxLength,
    kStringMaxLength: builtin("buffer").kStringMaxLength,
  }),
  constants: () => ({ fs: builtin("fs").constants, os: builtin("os").constants }),
  // Only the names are of use, since the modules have no source that a script could run.
  natives: () =>
    Object.fromEntries(
      builtin("module")
        .builtinModules.filter((/** @type {string} */ name) => !name.startsWith("node:"))
        .map((/** @type {string} */ name) => [name, `module.exports = require("node:${name}");`]),
    ),
  spawn_sync: () => load("child_process/blocking.js").binding,
  util: () => ({ ...builtin("util").types }),
  uv: () => ({
    errname: builtin("util").getSystemErrorName,
    getErrorMap: builtin("util").getSystemErrorMap,
  }),
};

/** @param {string} name */
export function binding(name) {
  if (name in BINDINGS) return BINDINGS[name]();
  throw notSupported(`process.binding('${name}')`);
}
