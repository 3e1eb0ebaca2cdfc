// The channel of messages between a parent and its child.
//
// A message is a line of JSON, as between Node's processes. With the "advanced" serialization it is
// a length and joke's own structured clone, so both ends must then be joke.

import { codedError, codedTypeError, invalidType } from "joke:errors";
import { isWindows, load, nextTick } from "joke:host";
import * as system from "joke:system";
import { EventEmitter } from "../events/emitter.js";
import { defineHidden } from "../support/classes.js";
import { missingArguments, notSupported } from "../support/errors.js";
import { requireObject } from "../support/validate.js";
import { Socket } from "../system/pipe.js";

const NEWLINE = 10;
const HEADER_SIZE = 4;

/** Each gives a function that takes chunks, and gives the messages that they complete. */
const FORMATS = {
  json: {
    encode: (/** @type {unknown} */ message) => `${JSON.stringify(message)}\n`,
    decoder() {
      /** @type {Buffer[]} */
      let pieces = [];
      return (/** @type {Buffer} */ chunk) => {
        const end = chunk.lastIndexOf(NEWLINE);
        pieces.push(end < 0 ? chunk : chunk.subarray(0, end));
        if (end < 0) return [];
        const lines = Buffer.concat(pieces).toString().split("\n");
        pieces = [chunk.subarray(end + 1)];
        return lines.map((line) => JSON.parse(line));
      };
    },
  },
  advanced: {
    encode(/** @type {unknown} */ message) {
      const [header, body] = [
        Buffer.alloc(HEADER_SIZE),
        load("worker_threads/cloning.js").toBytes(message),
      ];
      header.writeUInt32BE(body.length);
      return Buffer.concat([header, body]);
    },
    decoder() {
      /** @type {Buffer[]} */
      let pieces = [];
      let [held, needed] = [0, HEADER_SIZE];
      return (/** @type {Buffer} */ chunk) => {
        pieces.push(chunk);
        if ((held += chunk.length) < needed) return [];
        const messages = [];
        let rest = Buffer.concat(pieces);
        while (
          rest.length >=
          (needed = HEADER_SIZE + (rest.length < HEADER_SIZE ? 0 : rest.readUInt32BE()))
        ) {
          messages.push(
            load("worker_threads/cloning.js").fromBytes(rest.subarray(HEADER_SIZE, needed)),
          );
          rest = rest.subarray(needed);
        }
        [pieces, held] = [[rest], rest.length];
        return messages;
      };
    },
  },
};

/** @param {unknown} message @param {unknown} handle @param {unknown} options */
function requireMessage(message, handle, options) {
  if (options !== undefined) requireObject(options, "options");
  if (message === undefined) throw missingArguments("message");
  if (!["string", "object", "number", "boolean"].includes(typeof message)) {
    throw invalidType("message", "one of type string, object, number, or boolean", message);
  }
  if (handle && typeof handle === "object") throw notSupported("The sendHandle argument");
  if (handle) throw codedTypeError("ERR_INVALID_HANDLE_TYPE", "This handle type cannot be sent");
}

/** @param {any} target */
const isListenedTo = (target) =>
  target.listenerCount("message") + target.listenerCount("disconnect") > 0;

/**
 * Gives `target` its `send`, `disconnect` and `channel`.
 * @param {any} target @param {number | undefined} fd Absent if the child did not start.
 * @param {"json" | "advanced"} serialization @param {() => void} onClose
 */
export function connect(target, fd, serialization, onClose) {
  const { encode, decoder } = FORMATS[serialization];
  const [socket, decode] = [new Socket(fd, {}), decoder()];
  /** Messages that came before anything listened. @type {unknown[]} */
  let unheard = [];
  let isRefChosen = false;
  let holderCount = 0;

  /** @param {any} message */
  const deliver = (message) => {
    if (typeof message?.cmd === "string" && message.cmd.startsWith("NODE_"))
      target.emit("internalMessage", message);
    else if (target.listenerCount("message") > 0) target.emit("message", message, undefined);
    else unheard.push(message);
  };
  target.on("newListener", (/** @type {unknown} */ event) => {
    if (event !== "message") return;
    unheard.forEach((message) => nextTick(deliver, message));
    unheard = [];
  });
  socket.on("data", (/** @type {Buffer} */ chunk) =>
    decode(chunk).forEach((message) => nextTick(deliver, message)),
  );
  // Each failed write tells its own sender.
  socket.on("error", () => {});
  socket.on("end", () => (target.connected = false));
  socket.on("close", () => {
    target.connected = false;
    target.channel = null;
    target.emit("disconnect");
    onClose();
  });
  if (fd === undefined) socket.push(null);

  target.connected = true;
  target.channel = Object.assign(new EventEmitter(), {
    fd,
    ref: () => void ((isRefChosen = true), socket.ref()),
    unref: () => void ((isRefChosen = true), socket.unref()),
    // Node does not document these two, but execa calls them.
    refCounted: () => (holderCount++, setWanted(true)),
    unrefCounted: () => (holderCount--, setWanted(isListenedTo(target))),
  });
  defineHidden(target, "_channel", target.channel);

  target.send = (/** @type {unknown} */ message, /** @type {any[]} */ ...rest) => {
    const last = rest.findIndex((value) => typeof value === "function");
    const [handle, options] = last < 0 ? rest : rest.slice(0, last);
    requireMessage(message, handle, options);
    /** @param {unknown} [error] */
    const report = (error) =>
      last >= 0 ? rest[last](error ?? null) : error && target.emit("error", error);
    if (target.connected) return socket.write(encode(message), report);
    nextTick(report, codedError("ERR_IPC_CHANNEL_CLOSED", "Channel closed"));
    return false;
  };

  target.disconnect = () => {
    if (!target.connected)
      return void target.emit(
        "error",
        codedError("ERR_IPC_DISCONNECTED", "IPC channel is already disconnected"),
      );
    target.connected = false;
    return socket.destroySoon();
  };
  const setWanted = (/** @type {boolean} */ isWanted) =>
    void (isRefChosen || (isWanted || holderCount > 0 ? socket.ref() : socket.unref()));
  return { socket, setWanted };
}

/** A child is told the number of a descriptor, or on Windows the name of a pipe. @param {string} name */
function openInherited(name) {
  if (isWindows()) return system.openChannel(name);
  const number = Number(name);
  if (system.kindOf(number) !== "pipe") return undefined;
  return number > 2 ? system.adopt(number) : number;
}

/** The channel keeps a child running only while the child listens to it. @param {any} process */
export function connectToParent(process) {
  const { NODE_CHANNEL_FD: name, NODE_CHANNEL_SERIALIZATION_MODE: mode } = process.env;
  delete process.env.NODE_CHANNEL_FD;
  delete process.env.NODE_CHANNEL_SERIALIZATION_MODE;
  const fd = openInherited(name);
  if (fd === undefined) return;
  const { setWanted } = connect(process, fd, mode === "advanced" ? mode : "json", () => {});
  /** @param {unknown} event */
  const isOurs = (event) => event === "message" || event === "disconnect";
  const update = () => setWanted(isListenedTo(process));
  process.on("newListener", (/** @type {unknown} */ event) => isOurs(event) && setWanted(true));
  process.on("removeListener", (/** @type {unknown} */ event) => isOurs(event) && update());
  update();
}
