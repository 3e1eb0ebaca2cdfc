// MessagePort, MessageChannel and BroadcastChannel: https://nodejs.org/api/worker_threads.html

import { codedTypeError } from "joke:errors";
import { inspect } from "joke:host";
import * as ports from "joke:ports";
import { targetListeners } from "joke:web";
import { INSPECT } from "../support/classes.js";
import { missingArguments, warn } from "../support/errors.js";
import { ends, pack, refusal, registerPorts, toTransferList, unpack } from "./cloning.js";
import {
  LISTENERS_CHANGED,
  MessageTarget,
  NodeEventTarget,
  carrying,
  defineHandlers,
} from "./target.js";

export { MessageEvent } from "./target.js";

/** Turns what comes to one end of a channel into events. */
class Receiver {
  /** @type {number | undefined} */
  #operation;
  isReferenced = false;
  isStarted = false;
  #target;
  #onClosed;

  /** @param {EventTarget} target @param {object} end @param {() => void} onClosed */
  constructor(target, end, onClosed) {
    this.#target = target;
    this.end = end;
    this.#onClosed = onClosed;
  }

  /** @param {boolean} isStarted @param {boolean} isReferenced */
  update(isStarted, isReferenced) {
    if (this.end === undefined) return;
    const mustListen =
      isStarted || isReferenced || targetListeners(this.#target, "close").length > 0;
    if (isStarted !== this.isStarted || !mustListen) this.#stopListening();
    [this.isStarted, this.isReferenced] = [isStarted, isReferenced];
    if (mustListen) this.#operation ??= ports.listen(() => this.#hear(), this.end);
    ports.setReferenced(this.#operation, isReferenced);
  }

  #stopListening() {
    ports.cancel(this.#operation);
    this.#operation = undefined;
  }

  #hear() {
    if (this.isStarted) this.dispatchNext(true);
    else if (ports.isDrained(this.end)) this.#onClosed();
  }

  /** Says whether there was a message. @param {boolean} isListener */
  dispatchNext(isListener) {
    const message = ports.receive(this.end, isListener);
    if (message === null && isListener) this.#onClosed();
    if (!message) return false;
    let event;
    try {
      const { data, ports: arrived } = unpack(message);
      event = carrying("message", data, arrived);
    } catch (error) {
      event = carrying("messageerror", error);
    }
    this.#target.dispatchEvent(event);
    return true;
  }

  close() {
    this.#stopListening();
    ports.close(this.end);
    this.end = undefined;
    this.isReferenced = false;
  }
}

/** @type {WeakMap<object, Receiver>} */
const receivers = new WeakMap();
const PERMISSION = Symbol("permission");

/** @param {unknown} target */
function receiverOf(target) {
  const receiver = receivers.get(/** @type {object} */ (target));
  if (receiver === undefined) throw codedTypeError("ERR_INVALID_THIS", "Illegal invocation");
  return receiver;
}

/** @param {MessagePort} port */
function closePort(port) {
  if (ends.get(port) === null) return;
  ends.set(port, null);
  receiverOf(port).close();
  setImmediate(() => port.dispatchEvent(new Event("close")));
}

export class MessagePort extends NodeEventTarget {
  /** @param {unknown} [permission] @param {object} [end] */
  constructor(permission, end) {
    if (permission !== PERMISSION)
      throw codedTypeError("ERR_CONSTRUCT_CALL_INVALID", "Illegal constructor");
    super();
    ends.set(this, end);
    receivers.set(this, new Receiver(this, end, () => closePort(this)));
  }

  /** @param {string} type */
  [LISTENERS_CHANGED](type) {
    const receiver = receiverOf(this);
    const isWanted = targetListeners(this, "message").length > 0;
    if (type === "message" && isWanted !== receiver.isStarted) receiver.update(isWanted, isWanted);
    else receiver.update(receiver.isStarted, receiver.isReferenced);
  }

  /** @param {any[]} values */
  postMessage(...values) {
    if (values.length === 0) throw missingArguments("value");
    const { end } = receiverOf(this);
    const transfers = toTransferList(values[1]);
    if (transfers.includes(this)) throw refusal("Transfer list contains source port");
    const isLost = transfers.some((item) => ports.arePeers(end, ends.get(item)));
    const message = pack(values[0], transfers);
    if (!isLost) return ports.post(end, message);
    warn("The target port was posted to itself, and the communication channel was lost");
    return closePort(this);
  }

  start() {
    receiverOf(this).update(true, receiverOf(this).isReferenced);
  }

  /** @param {Function} [callback] */
  close(callback) {
    if (typeof callback === "function") this.once("close", callback);
    closePort(this);
  }

  ref() {
    receiverOf(this).update(receiverOf(this).isStarted, true);
  }

  unref() {
    receiverOf(this).update(receiverOf(this).isStarted, false);
  }

  hasRef() {
    return receiverOf(this).isReferenced;
  }

  [INSPECT]() {
    const { end, isReferenced } = receivers.get(this) ?? {};
    return `MessagePort ${inspect({ active: end !== undefined, refed: Boolean(isReferenced) })}`;
  }
}

defineHandlers(MessagePort);

/** @param {object} end */
export const adopt = (end) => new MessagePort(PERMISSION, end);
registerPorts({ adopt, disown: closePort });

/** Delivers at once all that has come. @param {MessagePort} port */
export function drain(port) {
  while (receiverOf(port).dispatchNext(false));
}

export class MessageChannel {
  constructor() {
    const [first, second] = ports.createChannel();
    this.port1 = adopt(first);
    this.port2 = adopt(second);
  }
}

/** @param {any} port */
export function receiveMessageOnPort(port) {
  if (!receivers.has(port))
    throw codedTypeError(
      "ERR_INVALID_ARG_TYPE",
      'The "port" argument must be a MessagePort instance',
    );
  const message = ports.receive(receiverOf(port).end, false);
  return message ? { message: unpack(message).data } : undefined;
}

export class BroadcastChannel extends MessageTarget {
  #name;

  /** @param {unknown[]} values */
  constructor(...values) {
    if (values.length === 0) throw missingArguments("name");
    super();
    this.#name = `${values[0]}`;
    receivers.set(this, new Receiver(this, ports.joinBroadcast(this.#name), () => {}));
    receiverOf(this).update(true, true);
  }

  [LISTENERS_CHANGED]() {}

  get name() {
    receiverOf(this);
    return this.#name;
  }

  /** @param {unknown[]} values */
  postMessage(...values) {
    const { end } = receiverOf(this);
    if (values.length === 0) throw missingArguments("message");
    if (end === undefined)
      throw new DOMException("BroadcastChannel is closed.", "InvalidStateError");
    ports.post(end, pack(values[0], []));
  }

  close() {
    receiverOf(this).close();
  }

  ref() {
    receiverOf(this).update(true, true);
    return this;
  }

  unref() {
    receiverOf(this).update(true, false);
    return this;
  }

  /** @param {number} depth */
  [INSPECT](depth) {
    const active = receiverOf(this).end !== undefined;
    return depth < 0
      ? "BroadcastChannel"
      : `BroadcastChannel ${inspect({ name: this.#name, active })}`;
  }
}

defineHandlers(BroadcastChannel);
