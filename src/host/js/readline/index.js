// node:readline: https://nodejs.org/api/readline.html

import { load } from "joke:host";
import { defineLazily } from "../support/classes.js";
import { clearLine, clearScreenDown, cursorTo, moveCursor } from "./cursor.js";
import { Interface } from "./interface.js";

const readline = {
  Interface,
  clearLine,
  clearScreenDown,
  createInterface: (/** @type {any[]} */ ...options) => new Interface(...options),
  cursorTo,
  moveCursor,
};
defineLazily(readline, "emitKeypressEvents", () => load("readline/keys.js").emitKeypressEvents);
defineLazily(readline, "promises", () => load("readline/promises.js").default);

export default readline;
