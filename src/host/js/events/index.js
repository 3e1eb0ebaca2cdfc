// node:events: https://nodejs.org/api/events.html

import { invalidType } from "joke:errors";
import { load } from "joke:host";
import { targetListeners } from "joke:web";
import { defineLazily } from "../support/classes.js";
import { requireNumber } from "../support/validate.js";
import { captureRejectionSymbol, countListeners, errorMonitor, EventEmitter } from "./emitter.js";

/** An EventTarget never warns of a leak, so its limit is only remembered. */
const targetLimits = new WeakMap();

/** @param {string} name @param {unknown} value */
function notAnEmitter(name, value) {
  return invalidType(name, "an instance of EventEmitter or EventTarget", value);
}

/** @param {any} source @param {string | symbol} event @returns {Function[]} */
function getEventListeners(source, event) {
  if (typeof source?.listeners === "function") return source.listeners(event);
  if (source instanceof EventTarget) return targetListeners(source, String(event));
  throw notAnEmitter("emitter", source);
}

/** @param {any} source @param {string | symbol} event */
function listenerCount(source, event) {
  if (typeof source?.listenerCount === "function") return source.listenerCount(event);
  return source?._events ? countListeners(source, event) : getEventListeners(source, event).length;
}

/** @param {any} source */
function getMaxListeners(source) {
  if (typeof source?.getMaxListeners === "function") return source.getMaxListeners();
  if (!(source instanceof EventTarget)) throw notAnEmitter("emitter", source);
  return (
    targetLimits.get(source) ??
    (source instanceof AbortSignal ? 0 : EventEmitter.defaultMaxListeners)
  );
}

/** @param {number} limit @param {any[]} sources */
function setMaxListeners(limit = EventEmitter.defaultMaxListeners, ...sources) {
  requireNumber(limit, "setMaxListeners", 0);
  if (sources.length === 0) EventEmitter.defaultMaxListeners = limit;
  for (const source of sources) {
    if (source instanceof EventTarget) targetLimits.set(source, limit);
    else if (typeof source?.setMaxListeners === "function") source.setMaxListeners(limit);
    else throw notAnEmitter("eventTargets", source);
  }
}

defineLazily(EventEmitter, "addAbortListener", () => load("events/abort.js").addAbortListener);
defineLazily(EventEmitter, "once", () => load("events/waiting.js").once);
defineLazily(EventEmitter, "on", () => load("events/waiting.js").on);
defineLazily(
  EventEmitter,
  "EventEmitterAsyncResource",
  () => load("events/resource.js").EventEmitterAsyncResource,
);

export default Object.assign(EventEmitter, {
  getEventListeners,
  getMaxListeners,
  listenerCount,
  EventEmitter,
  usingDomains: false,
  captureRejectionSymbol,
  errorMonitor,
  setMaxListeners,
});
