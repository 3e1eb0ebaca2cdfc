// `util.parseEnv`, which reads the text of a .env file: https://nodejs.org/api/environment_variables.html

import { requireString } from "../support/validate.js";

/** A name, `=`, a value in any of three quotes or bare, and the rest of its last line. */
const ASSIGNMENT =
  /^[ \t]*(?:export[ \t]+)?([^\s=#][^=\n]*)=[ \t]*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|([^#\n]*)).*/gm;

/** @param {string} content */
export function parseEnv(content) {
  requireString(content, "content");
  const text = content.replace(/^\ufeff/, "").replaceAll("\r", "");
  const entries = Array.from(
    text.matchAll(ASSIGNMENT),
    ([, name, double, single, backticked, bare]) => {
      return [name.trim(), double?.replaceAll("\\n", "\n") ?? single ?? backticked ?? bare.trim()];
    },
  );
  return Object.setPrototypeOf(Object.fromEntries(entries), null);
}
