// node:worker_threads: https://nodejs.org/api/worker_threads.html

import { isMainThread, threadId } from "joke:threads";
import { isMarkedAsUntransferable, markAsUncloneable, markAsUntransferable } from "./cloning.js";
import { self } from "./inside.js";
import { BroadcastChannel, MessageChannel, MessagePort, receiveMessageOnPort } from "./ports.js";
import { SHARE_ENV, Worker } from "./worker.js";

const { parentPort, workerData, threadName, resourceLimits, environmentData } = self;

export default {
  BroadcastChannel,
  MessageChannel,
  MessagePort,
  SHARE_ENV,
  Worker,
  isInternalThread: false,
  isMainThread: isMainThread(),
  isMarkedAsUntransferable,
  markAsUncloneable,
  markAsUntransferable,
  parentPort,
  receiveMessageOnPort,
  resourceLimits,
  threadId: threadId(),
  threadName,
  workerData,
  getEnvironmentData: (/** @type {unknown} */ key) => environmentData.get(key),
  setEnvironmentData(/** @type {unknown} */ key, /** @type {unknown} */ value) {
    if (value === undefined) environmentData.delete(key);
    else environmentData.set(key, value);
  },
};
