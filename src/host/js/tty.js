// node:tty: https://nodejs.org/api/tty.html

import { load } from "joke:host";
import { kindOf } from "joke:system";
import { defineLazily } from "./support/classes.js";

/** @param {any} fd */
function isatty(fd) {
  return Number.isInteger(fd) && fd >= 0 && fd < 2 ** 31 && kindOf(fd) === "terminal";
}

const tty = { isatty };
defineLazily(tty, "ReadStream", () => load("system/terminal.js").ReadStream);
defineLazily(tty, "WriteStream", () => load("system/terminal.js").WriteStream);
export default tty;
