// Editing a line at a terminal: https://nodejs.org/api/readline.html#tty-keybindings
//
// The text and the cursor are the interface's `line` and `cursor`, which prompt packages change.

import { inspect } from "joke:host";
import { clearScreenDown, cursorTo, moveCursor } from "./cursor.js";
import { History } from "./history.js";
import { tabulate } from "./screen.js";

const MOST_UNDO_STEPS = 2048;
const MOST_KILLS = 32;
/** Spaces, then a word or a run of punctuation. */
const WORD = /^\s*(?:[^\w\s]+|\w+)?/;
const WORD_AND_SPACES = /^(?:\s+|[^\w\s]+|\w+)\s*/;

/** @param {string[]} words */
function commonPrefix(words) {
  return words.reduce((prefix, word) => {
    let length = 0;
    while (length < prefix.length && prefix[length] === word[length]) length++;
    return prefix.slice(0, length);
  }, words[0] ?? "");
}

/** What each key does, under its name with `C-`, `M-` and `S-` for its modifiers. @type {Record<string, (editor: Editor) => void>} */
const BINDINGS = {
  __proto__: null,
  "C-c": (editor) => editor.interrupt(),
  "C-d": (editor) => editor.deleteOrClose(),
  "C-z": (editor) => editor.suspend(),
  "C-l": (editor) => editor.clearScreen(),
  "C-y": (editor) => editor.yank(),
  "M-y": (editor) => editor.yankEarlier(),
  "C-p": (editor) => editor.recall(1, false),
  "C-n": (editor) => editor.recall(-1, false),
  up: (editor) => editor.recall(1, true),
  down: (editor) => editor.recall(-1, true),
};

/** @param {string} keys @param {(editor: Editor) => void} action */
function bind(keys, action) {
  for (const key of keys.split(" ")) BINDINGS[key] = action;
}
bind("C-a home", (editor) => editor.move(-Infinity));
bind("C-e end", (editor) => editor.move(Infinity));
bind("C-b left", (editor) => editor.move(-editor.characterBefore));
bind("C-f right", (editor) => editor.move(editor.characterAfter));
bind("M-b C-left", (editor) => editor.move(-editor.wordBefore));
bind("M-f C-right", (editor) => editor.move(editor.wordAfter));
bind("C-h backspace", (editor) => editor.erase(-editor.characterBefore));
bind("delete", (editor) => editor.erase(editor.characterAfter));
bind("C-w C-backspace M-backspace", (editor) => editor.erase(-editor.wordBefore));
bind("M-d M-delete C-delete", (editor) => editor.erase(editor.wordAfter));
bind("C-u C-S-backspace", (editor) => editor.kill(-Infinity));
bind("C-k C-S-delete", (editor) => editor.kill(Infinity));

export class Editor {
  #owner;
  #accept;
  #history;
  /** @type {{ line: string, cursor: number }[]} */
  #undoSteps = [];
  /** @type {{ line: string, cursor: number }[]} */
  #redoSteps = [];
  /** @type {string[]} */
  #kills = [];
  #lastBinding = "";
  #returnTime = NaN;

  /** @param {any} owner The interface. @param {(line: string) => void} accept */
  constructor(owner, accept) {
    this.#owner = owner;
    this.#accept = accept;
    this.#history = new History(owner);
  }

  /** @param {string | undefined} text @param {import("./keys.js").Key} key */
  press(text, key) {
    const binding = key.ctrl
      ? `C-${key.shift ? "S-" : ""}${key.name}`
      : `${key.meta ? "M-" : ""}${key.name}`;
    const followsReturn = Date.now() - this.#returnTime <= this.#owner.crlfDelay;
    this.#returnTime = binding === "return" ? Date.now() : NaN;
    if (binding !== "up" && binding !== "down") this.#history.stopSearching();

    if (key.sequence === "\x1f") this.#restore(this.#undoSteps, this.#redoSteps);
    else if (key.sequence === "\x1e") this.#restore(this.#redoSteps, this.#undoSteps);
    else if (BINDINGS[binding]) BINDINGS[binding](this);
    else if (binding === "return" || (binding === "enter" && !followsReturn)) this.enter();
    else if (binding === "tab" && this.#owner.completer && this.#owner.isCompletionEnabled)
      this.#complete();
    else if (!key.ctrl && !key.meta && binding !== "enter" && typeof text === "string")
      this.#type(text);
    this.#lastBinding = binding;
  }

  /** @param {string} text */
  #type(text) {
    for (const [index, part] of text.split(/\r\n|[\n\r\u2028\u2029]/).entries()) {
      if (index > 0) this.enter();
      if (part !== "") this.insert(part);
    }
  }

  get #before() {
    return this.#owner.line.slice(0, this.#owner.cursor);
  }

  get #after() {
    return this.#owner.line.slice(this.#owner.cursor);
  }

  get characterBefore() {
    return this.#owner.line.codePointAt(this.#owner.cursor - 2) > 0xffff ? 2 : 1;
  }

  get characterAfter() {
    return this.#owner.line.codePointAt(this.#owner.cursor) > 0xffff ? 2 : 1;
  }

  get wordBefore() {
    return WORD.exec(Array.from(this.#before).reverse().join(""))[0].length;
  }

  get wordAfter() {
    return WORD_AND_SPACES.exec(this.#after)?.[0].length ?? 0;
  }

  /** @param {string} before @param {string} after */
  #change(before, after) {
    const owner = this.#owner;
    this.#undoSteps.push({ line: owner.line, cursor: owner.cursor });
    if (this.#undoSteps.length > MOST_UNDO_STEPS) this.#undoSteps.shift();
    owner.line = before + after;
    owner.cursor = before.length;
  }

  /** @param {{ line: string, cursor: number }[]} from @param {{ line: string, cursor: number }[]} to */
  #restore(from, to) {
    if (from.length === 0) return;
    to.push({ line: this.#owner.line, cursor: this.#owner.cursor });
    Object.assign(this.#owner, from.pop())._refreshLine();
  }

  /** @param {string} text */
  insert(text) {
    const owner = this.#owner;
    const isAtEnd = owner.cursor >= owner.line.length;
    // Measuring the line for each character of a paste would be quadratic.
    const isPasted = isAtEnd && !owner.isCompletionEnabled;
    const rows = isPasted ? Infinity : owner.getCursorPos().rows;
    this.#change(this.#before + text, this.#after);
    if (isPasted || (isAtEnd && owner.getCursorPos().rows <= rows)) owner._writeToOutput(text);
    else owner._refreshLine();
  }

  /** @param {number} distance */
  move(distance) {
    const owner = this.#owner;
    const from = owner.getCursorPos();
    owner.cursor = Math.min(Math.max(owner.cursor + distance, 0), owner.line.length);
    const to = owner.getCursorPos();
    if (from.rows === to.rows) moveCursor(owner.output, to.cols - from.cols, 0);
    else owner._refreshLine();
  }

  /** @param {number} distance Below zero, it erases before the cursor. @returns {string} What was there. */
  erase(distance) {
    const { line, cursor } = this.#owner;
    const start = Math.max(cursor + Math.min(distance, 0), 0);
    const end = cursor + Math.max(distance, 0);
    const erased = line.slice(start, end);
    if (erased !== "") {
      this.#change(line.slice(0, start), line.slice(end));
      this.#owner._refreshLine();
    }
    return erased;
  }

  /** @param {number} distance */
  kill(distance) {
    const erased = this.erase(distance);
    if (erased !== "" && erased !== this.#kills[0])
      this.#kills = [erased, ...this.#kills].slice(0, MOST_KILLS);
  }

  yank() {
    if (this.#kills.length > 0) this.insert(this.#kills[0]);
  }

  yankEarlier() {
    if (!this.#lastBinding.endsWith("-y") || this.#kills.length < 2) return;
    this.erase(-this.#kills[0].length);
    this.#kills.push(this.#kills.shift());
    this.yank();
  }

  /** @param {1 | -1} direction @param {boolean} searches */
  recall(direction, searches) {
    const line = this.#history.walk(direction, searches);
    if (line === undefined) return;
    this.#change(line, "");
    this.#owner._refreshLine();
  }

  enter() {
    const { line } = this.#owner;
    this.#history.add(line);
    this.#undoSteps = [];
    this.#redoSteps = [];
    this.#owner.clearLine();
    this.#accept(line);
  }

  clearScreen() {
    cursorTo(this.#owner.output, 0, 0);
    clearScreenDown(this.#owner.output);
    this.#owner._refreshLine();
  }

  interrupt() {
    if (!this.#owner.emit("SIGINT")) this.#owner.abandon("Aborted with Ctrl+C");
  }

  deleteOrClose() {
    if (this.#owner.line === "") this.#owner.abandon("Aborted with Ctrl+D");
    else this.erase(this.characterAfter);
  }

  suspend() {
    const owner = this.#owner;
    if (owner.emit("SIGTSTP") || !process || process.platform === "win32") return;
    process.once("SIGCONT", () => {
      if (!owner.paused) {
        owner.pause();
        owner.emit("SIGCONT");
      }
      owner._setRawMode(true);
      owner._refreshLine();
    });
    owner._setRawMode(false);
    process.kill(process.pid, "SIGTSTP");
  }

  #complete() {
    const owner = this.#owner;
    const listsChoices = this.#lastBinding === "tab";
    owner.pause();
    owner.completer(
      this.#before,
      (/** @type {unknown} */ error, /** @type {[string[], string]} */ result) => {
        if (owner.closed) return;
        owner.resume();
        if (error) owner._writeToOutput(`Tab completion error: ${inspect(error)}`);
        else if (result?.[0]?.length > 0) this.#offer(result[0], result[1], listsChoices);
      },
    );
  }

  /** @param {string[]} choices @param {string} stem What they complete. @param {boolean} listsChoices */
  #offer(choices, stem, listsChoices) {
    const prefix = commonPrefix(choices.filter((choice) => choice !== ""));
    if (prefix.startsWith(stem) && prefix.length > stem.length) {
      this.insert(prefix.slice(stem.length));
    } else if (!stem.startsWith(prefix)) {
      this.erase(-stem.length);
      this.insert(prefix);
    } else if (listsChoices) {
      this.#owner._writeToOutput(tabulate(choices, this.#owner.columns));
      this.#owner._refreshLine();
    }
  }
}
