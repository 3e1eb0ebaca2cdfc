// Turning what a terminal sends into `keypress` events.

import { StringDecoder } from "../string_decoder.js";

/** @typedef {{ sequence?: string, name?: string, ctrl?: boolean, meta?: boolean, shift?: boolean, code?: string }} Key */

const ESCAPE = "\x1b";
export const DEFAULT_ESCAPE_TIMEOUT = 500;

/** Up to two escapes, then `[` or `O`, perhaps a second `[`, parameters, and a final character. */
const CONTROL_SEQUENCE = /\x1b\x1b?(\[\[?|O)([\d;]*)([^\d;[])/uy;
const PLAIN_KEY = /(\x1b{0,2})([^])/uy;
const UNFINISHED = /\x1b\x1b?(?:(?:\[\[?|O)[\d;]{0,16})?$/y;

const BY_LETTER = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  E: "clear",
  F: "end",
  H: "home",
  P: "f1",
  Q: "f2",
  R: "f3",
  S: "f4",
  Z: "tab",
};
const BY_NUMBER = {
  1: "home",
  2: "insert",
  3: "delete",
  4: "end",
  5: "pageup",
  6: "pagedown",
  7: "home",
  8: "end",
  11: "f1",
  12: "f2",
  13: "f3",
  14: "f4",
  15: "f5",
  17: "f6",
  18: "f7",
  19: "f8",
  20: "f9",
  21: "f10",
  23: "f11",
  24: "f12",
  200: "paste-start",
  201: "paste-end",
};
const BY_CHARACTER = {
  "\r": "return",
  "\n": "enter",
  "\t": "tab",
  "\b": "backspace",
  "\x7f": "backspace",
  [ESCAPE]: "escape",
  " ": "space",
};

/** @param {string[]} match Of `CONTROL_SEQUENCE`. @returns {Key} */
function describeSequence([sequence, introducer, parameters, final]) {
  const numbers = parameters.split(";");
  const isNumbered = "~^$".includes(final);
  const isKnown = isNumbered || Object.hasOwn(BY_LETTER, final) || "abcde".includes(final);
  // One more than a set of bits: shift, alt, control, meta.
  const modifiers = isKnown ? (Number(isNumbered ? numbers[1] : numbers.at(-1)) || 1) - 1 : 0;
  // rxvt spells its modifiers with the final character instead.
  const isLowered = "abcde".includes(final);
  let name;
  if (isNumbered) name = BY_NUMBER[numbers[0]];
  else if (introducer === "[[") name = BY_NUMBER[10 + "ABCDE".indexOf(final) + 1];
  else if (isKnown) name = BY_LETTER[final.toUpperCase()];
  return {
    sequence,
    name: name ?? "undefined",
    ctrl: Boolean(modifiers & 4) || final === "^" || (isLowered && introducer === "O"),
    meta: Boolean(modifiers & 10) || sequence[1] === ESCAPE,
    shift:
      Boolean(modifiers & 1) || final === "$" || final === "Z" || (isLowered && introducer === "["),
    code: introducer + (isNumbered ? numbers[0] : isKnown ? "" : parameters) + final,
  };
}

/** @param {string[]} match Of `PLAIN_KEY`. @returns {Key} */
function describeCharacter([sequence, escapes, character]) {
  const key = {
    sequence,
    name: BY_CHARACTER[character],
    ctrl: false,
    meta: escapes !== "" || character === ESCAPE,
    shift: false,
  };
  if (key.name !== undefined) return key;
  if (character <= "\x1a") {
    key.name = String.fromCharCode(character.charCodeAt(0) + 0x60);
    key.ctrl = true;
  } else if (/^[0-9a-z]$/i.test(character)) {
    key.name = character.toLowerCase();
    key.shift = key.name !== character;
  }
  return key;
}

/** @param {RegExp} pattern @param {string} text @param {number} position */
function matchAt(pattern, text, position) {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

class KeyReader {
  #stream;
  #owner;
  #decoder = new StringDecoder("utf8");
  /** The start of a sequence whose end has yet to come. */
  #held = "";
  #timer;

  /** @param {any} stream @param {any} owner The interface, if there is one. */
  constructor(stream, owner) {
    this.#stream = stream;
    this.#owner = owner;
  }

  /** @param {any} chunk */
  read(chunk) {
    clearTimeout(this.#timer);
    this.#emitKeys(this.#held + this.#decoder.write(chunk), false);
    if (this.#held === "") return;
    // Only time tells the Escape key from the start of a sequence.
    this.#timer = setTimeout(
      () => this.#emitKeys(this.#held, true),
      this.#owner?.escapeCodeTimeout ?? DEFAULT_ESCAPE_TIMEOUT,
    );
  }

  /** @param {string} text @param {boolean} isComplete */
  #emitKeys(text, isComplete) {
    this.#held = "";
    for (let position = 0; position < text.length;) {
      if (!isComplete && matchAt(UNFINISHED, text, position)) {
        this.#held = text.slice(position);
        return;
      }
      const control = matchAt(CONTROL_SEQUENCE, text, position);
      const key = control
        ? describeSequence(control)
        : describeCharacter(matchAt(PLAIN_KEY, text, position));
      position += key.sequence.length;
      // A tab amid pasted text is a tab.
      if (this.#owner) this.#owner.isCompletionEnabled = position === text.length;
      this.#stream.emit("keypress", key.sequence[0] === ESCAPE ? undefined : key.sequence, key);
    }
  }
}

const streamsWithKeys = new WeakSet();

/** The stream is read only while something listens for `keypress`. @param {any} stream @param {any} [owner] */
export function emitKeypressEvents(stream, owner = undefined) {
  if (streamsWithKeys.has(stream)) return;
  streamsWithKeys.add(stream);
  const reader = new KeyReader(stream, owner);

  /** @param {unknown} chunk */
  function onData(chunk) {
    if (stream.listenerCount("keypress") > 0) {
      reader.read(chunk);
    } else {
      stream.removeListener("data", onData);
      stream.on("newListener", onNewListener);
    }
  }

  /** @param {string | symbol} event */
  function onNewListener(event) {
    if (event !== "keypress") return;
    stream.on("data", onData);
    stream.removeListener("newListener", onNewListener);
  }

  if (stream.listenerCount("keypress") > 0) stream.on("data", onData);
  else stream.on("newListener", onNewListener);
}
