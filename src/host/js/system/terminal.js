// Streams over terminals: https://nodejs.org/api/tty.html

import { codedError, codedRangeError } from "joke:errors";
import { builtin, isWindows } from "joke:host";
import * as system from "joke:system";
import { callable, isInstance } from "../support/classes.js";
import { requireInteger } from "../support/validate.js";
import { brief } from "./errors.js";
import { Socket } from "./pipe.js";
import { BlockingWriter } from "./writer.js";

/** @param {any} fd */
function requireTerminal(fd) {
  if (fd >> 0 !== fd || fd < 0)
    throw codedRangeError("ERR_INVALID_FD", `"fd" must be a positive integer: ${fd}`);
  if (["closed", "file"].includes(system.kindOf(fd))) {
    throw codedError("ERR_TTY_INIT_FAILED", `TTY initialization failed: ${fd} is not a terminal`);
  }
}

export class ReadStream extends Socket {
  isRaw = false;
  isTTY = true;

  /** @param {number} fd @param {object} [options] */
  constructor(fd, options) {
    requireTerminal(fd);
    super(fd, { readableHighWaterMark: 0, writable: false, ...options });
    this.fd = fd;
  }

  /** @param {unknown} isRaw */
  setRawMode(isRaw) {
    try {
      system.setRawMode(this.fd, isRaw);
      this.isRaw = Boolean(isRaw);
    } catch (error) {
      this.emit("error", brief(error));
    }
    return this;
  }
}

/** The bits of colour for each level of `FORCE_COLOR`. @type {Record<string, number>} */
const FORCED_DEPTHS = { __proto__: null, "": 4, true: 4, 1: 4, 2: 8, 3: 24 };

/** @param {Record<string, string | undefined>} environment */
function colourDepth(environment) {
  const {
    FORCE_COLOR,
    NO_COLOR,
    NODE_DISABLE_COLORS,
    TERM = "",
    COLORTERM,
    TERM_PROGRAM,
    TMUX,
    CI,
  } = environment;
  if (FORCE_COLOR !== undefined) return FORCED_DEPTHS[FORCE_COLOR] ?? 1;
  if (NO_COLOR || NODE_DISABLE_COLORS || TERM === "dumb") return 1;
  if (
    isWindows() ||
    TMUX ||
    COLORTERM === "truecolor" ||
    COLORTERM === "24bit" ||
    /truecolor|kitty|direct/.test(TERM)
  )
    return 24;
  if (/256/.test(TERM) || TERM_PROGRAM === "Apple_Terminal" || TERM_PROGRAM === "iTerm.app")
    return 8;
  return COLORTERM ||
    CI ||
    /^(?:screen|xterm|vt[12]|rxvt|tmux|putty)|color|ansi|cygwin|linux|konsole/.test(TERM)
    ? 4
    : 1;
}

export const WriteStream = callable(
  /** @this {any} @param {number} fd */
  function WriteStream(fd) {
    if (!isInstance(WriteStream, this)) return Reflect.construct(WriteStream, [fd]);
    requireTerminal(fd);
    Reflect.apply(BlockingWriter, this, [fd]);
    [this.columns, this.rows] = system.windowSize(fd) ?? [];
    return undefined;
  },
  class extends BlockingWriter {
    _refreshSize() {
      const [columns, rows] = system.windowSize(this.fd) ?? [];
      if (columns === this.columns && rows === this.rows) return;
      [this.columns, this.rows] = [columns, rows];
      this.emit("resize");
    }

    getWindowSize() {
      return [this.columns, this.rows];
    }

    getColorDepth(environment = process.env) {
      return colourDepth(environment);
    }

    /** @param {any} [count] @param {any} [environment] */
    hasColors(count = 16, environment = process.env) {
      if (typeof count === "object" && count !== null) [count, environment] = [16, count];
      requireInteger(count, "count", 2);
      return count <= 2 ** colourDepth(environment);
    }
  },
);

WriteStream.prototype.isTTY = true;
for (const name of ["cursorTo", "moveCursor", "clearLine", "clearScreenDown"]) {
  WriteStream.prototype[name] = function (/** @type {any[]} */ ...values) {
    return builtin("readline")[name](this, ...values);
  };
}
