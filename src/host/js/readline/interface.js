// A readline interface: https://nodejs.org/api/readline.html#class-interfaceconstructor
//
// Prompt packages read its fields, and call or replace its methods that start with `_`.

import { codedError, invalidValue } from "joke:errors";
import { functionMethods, load, nextTick } from "joke:host";
import { onAbort } from "../events/abort.js";
import { CAPTURES, EventEmitter, plainEmit } from "../events/emitter.js";
import { listenerGroup } from "../stream/legacy.js";
import { PROMISIFY, callable, ignore } from "../support/classes.js";
import { AbortError, abortError } from "../support/errors.js";
import {
  MAX_UINT32,
  optionalSignal,
  requireArray,
  requireInteger,
  requireNumber,
  requireString,
} from "../support/validate.js";
import { LineSplitter } from "./lines.js";

const call = functionMethods.call.bind(functionMethods.call);
const SHORTEST_CRLF_DELAY = 100;
/** How many lines may wait for a `for await` loop before the input is paused. */
const MOST_WAITING_LINES = 1024;

const SPLITTER = Symbol("splitter");
const EDITOR = Symbol("editor");
const QUESTION = Symbol("question");
const ITERATOR = Symbol("iterator");

/** @param {any} self @param {any} options */
function readOptions(self, options) {
  const {
    completer,
    escapeCodeTimeout = 500,
    tabSize = 8,
    history = [],
    historySize = 30,
  } = options;
  if (completer !== undefined && typeof completer !== "function")
    throw invalidValue("completer", "is invalid", completer);
  if (!Number.isFinite(escapeCodeTimeout))
    throw invalidValue("input.escapeCodeTimeout", "is invalid", escapeCodeTimeout);
  requireInteger(tabSize, "tabSize", 1, MAX_UINT32);
  requireArray(history, "history");
  requireNumber(historySize, "historySize", 0);
  optionalSignal(options.signal);
  Object.assign(self, {
    input: options.input,
    output: options.output,
    terminal: Boolean(options.terminal ?? options.output?.isTTY),
    completer: completer && completer.length !== 2 ? withCallback(completer) : completer,
    isCompletionEnabled: true,
    escapeCodeTimeout,
    tabSize,
    history,
    historySize,
    removeHistoryDuplicates: Boolean(options.removeHistoryDuplicates),
    crlfDelay: Math.max(options.crlfDelay || 0, SHORTEST_CRLF_DELAY),
    _prompt: options.prompt ?? "> ",
    line: "",
    cursor: 0,
    prevRows: 0,
  });
}

/** @param {(line: string) => any} completer Gives its result, or a promise of it. */
function withCallback(completer) {
  return (/** @type {string} */ line, /** @type {Function} */ callback) => {
    const result = completer(line);
    if (typeof result?.then === "function") result.then((value) => callback(null, value), callback);
    else callback(null, result);
  };
}

/** Gives a line to the open question, or else to the listeners. @param {any} self @param {string} line */
function accept(self, line) {
  if (self[QUESTION] === undefined) self.emit("line", line);
  else endQuestion(self).answer(line);
}

/** @param {any} self */
function endQuestion(self) {
  const question = self[QUESTION];
  self[QUESTION] = undefined;
  self.setPrompt(question.earlierPrompt);
  question.stopHearingSignal();
  return question;
}

/** @param {any} self @param {any} chunk */
function acceptLines(self, chunk) {
  const lines = self[SPLITTER].split(chunk, self.crlfDelay);
  const listener = soleListener(self);
  const iterator = self[ITERATOR];
  if (iterator && load("events/waiting.js").EventIterator.offerBatch(iterator, listener, lines))
    return;
  for (let index = 0; index < lines.length; index++) {
    if (listener && listener === soleListener(self)) call(listener, self, lines[index]);
    else accept(self, lines[index]);
  }
}

/** The one function that a line would go to, if calling that is all that `accept` would do. @param {any} self */
function soleListener(self) {
  const stored = self._events.line;
  const isPlain = self[QUESTION] === undefined && self.emit === plainEmit && !self[CAPTURES];
  return isPlain && typeof stored === "function" ? stored : undefined;
}

/** @param {any} self */
function requireOpen(self) {
  if (self.closed) throw codedError("ERR_USE_AFTER_CLOSE", "readline was closed");
}

/** @param {any} self @param {(emitter: any, event: string, listener: (...values: any[]) => void) => void} listen */
function connect(self, listen) {
  const { input, output } = self;
  listen(input, "error", (error) => self.emit("error", error));
  listen(input, "end", () => {
    const rest = self.terminal ? self.line : self[SPLITTER].finish();
    if (rest !== "") accept(self, rest);
    self.close();
  });
  if (!self.terminal) {
    listen(input, "data", (chunk) => acceptLines(self, chunk));
    return;
  }
  load("readline/keys.js").emitKeypressEvents(input, self);
  listen(input, "keypress", (text, key) => self._ttyWrite(text, key));
  if (output) listen(output, "resize", () => self._refreshLine());
  self._setRawMode(true);
}

/** @param {any} self @returns {import("./editor.js").Editor} */
function editorOf(self) {
  const { Editor } = load("readline/editor.js");
  return (self[EDITOR] ??= new Editor(self, (/** @type {string} */ line) => accept(self, line)));
}

/**
 * @param {any} self @param {string} query @param {AbortSignal | undefined} signal
 * @param {(line: string) => void} answer @param {(error: Error) => void} cancel
 */
function ask(self, query, signal, answer, cancel) {
  requireOpen(self);
  optionalSignal(signal);
  if (signal?.aborted) {
    cancel(abortError(signal));
    return;
  }
  if (self[QUESTION] === undefined) {
    const abort = () => {
      endQuestion(self);
      self.clearLine();
      cancel(abortError(signal));
    };
    const stopHearingSignal = signal ? onAbort(signal, abort) : ignore;
    self[QUESTION] = { answer, cancel, stopHearingSignal, earlierPrompt: self.getPrompt() };
    self.setPrompt(query);
  }
  self.prompt();
}

/** @this {any} @param {string} query @param {{ signal?: AbortSignal }} [options] @returns {Promise<string>} */
export function promiseAnswer(query, options) {
  return new Promise((resolve, reject) => ask(this, query, options?.signal, resolve, reject));
}

export const Interface = callable(
  function Interface(input, output, completer, terminal) {
    if (!(this instanceof Interface))
      return Reflect.construct(Interface, [input, output, completer, terminal]);
    const options = input?.input ? input : { input, output, completer, terminal };
    EventEmitter.call(this);
    readOptions(this, options);
    this[SPLITTER] = new LineSplitter();
    this[QUESTION] = undefined;
    const listeners = listenerGroup();
    connect(this, listeners.listen);
    this.once("close", listeners.removeAll);
    if (options.signal?.aborted) nextTick(() => this.close());
    else if (options.signal)
      this.once(
        "close",
        onAbort(options.signal, () => this.close()),
      );
    this.input.resume();
    return undefined;
  },
  class extends EventEmitter {
    get columns() {
      return this.output?.columns || Infinity;
    }

    getPrompt() {
      return this._prompt;
    }

    /** @param {string} prompt */
    setPrompt(prompt) {
      this._prompt = prompt;
    }

    /** @param {boolean} [keepsCursor] */
    prompt(keepsCursor) {
      if (this.paused) this.resume();
      if (this.terminal && process?.env.TERM !== "dumb") {
        if (!keepsCursor) this.cursor = 0;
        this._refreshLine();
      } else {
        this._writeToOutput(this._prompt);
      }
    }

    /** @param {string} query @param {any} options @param {(line: string) => void} [callback] */
    question(query, options, callback) {
      const answer = typeof options === "function" ? options : callback;
      if (typeof answer === "function") ask(this, query, options?.signal, answer, ignore);
    }

    /** @param {any} text @param {import("./keys.js").Key} [key] */
    write(text, key) {
      requireOpen(this);
      if (this.paused) this.resume();
      if (this.terminal) this._ttyWrite(text, key);
      else if (text !== undefined) acceptLines(this, text);
    }

    pause() {
      requireOpen(this);
      if (this.paused) return undefined;
      this.input.pause();
      this.paused = true;
      this.emit("pause");
      return this;
    }

    resume() {
      requireOpen(this);
      if (!this.paused) return undefined;
      this.input.resume();
      this.paused = false;
      this.emit("resume");
      return this;
    }

    close() {
      if (this.closed) return;
      this.pause();
      if (this.terminal) this._setRawMode(false);
      this.closed = true;
      this.emit("close");
    }

    /** Closes the interface at the user's wish, which fails an open question. @param {string} reason */
    abandon(reason) {
      const question = this[QUESTION] && endQuestion(this);
      this.close();
      question?.cancel(new AbortError(reason));
    }

    /** Leaves the line on the screen, and starts an empty one. */
    clearLine() {
      this._moveCursor(Infinity);
      this._writeToOutput("\r\n");
      this.line = "";
      this.cursor = this.prevRows = 0;
    }

    getCursorPos() {
      return this._getDisplayPos(this._prompt + this.line.slice(0, this.cursor));
    }

    [Symbol.dispose]() {
      this.close();
    }

    [Symbol.asyncIterator]() {
      const { EventIterator } = load("events/waiting.js");
      const options = {
        close: ["close"],
        highWaterMark: MOST_WAITING_LINES,
        lowWaterMark: 1,
        firstValueOnly: true,
      };
      if (this[ITERATOR] === undefined) {
        this[ITERATOR] = new EventIterator(this, "line", options);
        if (this.closed) this[ITERATOR].return();
      }
      return this[ITERATOR];
    }

    /** @param {string} text */
    _writeToOutput(text) {
      requireString(text, "stringToWrite");
      this.output?.write(text);
    }

    /** @param {boolean} isRaw */
    _setRawMode(isRaw) {
      const wasRaw = this.input.isRaw;
      this.input.setRawMode?.(isRaw);
      return wasRaw;
    }

    /** @param {any} text @param {import("./keys.js").Key} [key] */
    _ttyWrite(text, key) {
      editorOf(this).press(text instanceof Buffer ? text.toString() : text, key ?? {});
    }

    /** @param {string} text */
    _insertString(text) {
      editorOf(this).insert(text);
    }

    /** @param {number} distance */
    _moveCursor(distance) {
      editorOf(this).move(distance);
    }

    _refreshLine() {
      load("readline/screen.js").redraw(this);
    }

    /** @param {string} text */
    _getDisplayPos(text) {
      return load("readline/screen.js").displayPosition(this, text);
    }

    _getCursorPos() {
      return this.getCursorPos();
    }
  },
);

Interface.prototype.question[PROMISIFY] = promiseAnswer;
