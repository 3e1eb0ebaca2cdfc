const steps = require("./steps.cjs");
const readline = require("node:readline");
const { PassThrough } = require("node:stream");

process.env.TERM = "xterm";
/** The lines that typing each piece gives, and the history afterwards. */
async function type(pieces, options) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const editor = readline.createInterface({ input, output, terminal: true, ...options });
  const lines = [];
  editor.on("line", (line) => lines.push(line));
  for (const piece of pieces) await new Promise((resolve) => input.write(piece, () => setImmediate(resolve)));
  editor.close();
  return [lines, editor.history];
}

steps({
  arrows: () => type(["ac", "\x1b[D", "b", "\x05", "d\r"]),
  "words and kills": () => type(["one two three", "\x17", "\x1bb", "\x0b", "\x01", "\x19", "\r"]),
  "wide characters": () => type(["a😀", "\x7f", "é\r"]),
  history: () => type(["a\r", "b\r", "\x1b[A", "\x1b[A", "\r"], { removeHistoryDuplicates: true }),
  "a short history": () => type(["a\r", "b\r"], { historySize: 1, history: ["old"] }),
  completion: () => type(["he", "\t", "\r"], { completer: (line) => [["hello", "help"], line] }),
  "a return and a line feed": () => type(["a\r", "\nb\n"], { crlfDelay: Infinity }),
  keys() {
    const [input, keys] = [new PassThrough(), []];
    readline.emitKeypressEvents(input);
    input.on("keypress", (_, key) => keys.push([key.ctrl && "C", key.meta && "M", key.shift && "S", key.name].filter(Boolean).join("-")));
    input.write("A\x03\x1b[1;5C\x1bx\x1b[3~");
    return keys;
  },
  async "a question that is aborted"() {
    const editor = readline.promises.createInterface({ input: new PassThrough() });
    const controller = new AbortController();
    const answer = editor.question("?", { signal: controller.signal });
    controller.abort();
    return answer;
  },
  cursor() {
    const output = new PassThrough();
    readline.cursorTo(output, 1, 2);
    readline.moveCursor(output, -1, 1);
    readline.clearLine(output, 0);
    return JSON.stringify(String(output.read(16)));
  },
});
