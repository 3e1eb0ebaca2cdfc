// process.stdin, process.stdout and process.stderr.

import { builtin, load, nextTick } from "joke:host";
import { announceStream, kindOf, listenForSignal, signalNumbers } from "joke:system";
import { BlockingWriter } from "../system/writer.js";

/** @param {number} fd */
function output(fd) {
  const isTerminal = kindOf(fd) === "terminal";
  const stream = isTerminal
    ? new (load("system/terminal.js").WriteStream)(fd)
    : new BlockingWriter(fd);
  if (isTerminal) listenForSignal(() => stream._refreshSize(), signalNumbers().SIGWINCH);
  stream._isStdio = true;
  announceStream(fd, stream, stream.write);
  return stream;
}

export const stdout = () => output(1);
export const stderr = () => output(2);

export function stdin() {
  const kind = kindOf(0);
  if (kind === "closed") return builtin("stream").Readable.from([], { objectMode: false });
  const { Socket } = load("system/pipe.js");
  const stream =
    kind === "terminal"
      ? new (load("system/terminal.js").ReadStream)(0)
      : new Socket(0, { writable: false });
  stream.fd = 0;
  // A paused input must not keep the program running, nor take what is typed for a child.
  stream.on("pause", () => {
    nextTick(() => {
      if (!stream.readableFlowing && stream.listenerCount("readable") === 0) Socket.suspend(stream);
    });
  });
  return stream;
}
