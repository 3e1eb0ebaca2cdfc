// An emitter whose listeners run in the async context in which it was made.

import { AsyncResource } from "../async_hooks.js";
import { requireString } from "../support/validate.js";
import { EventEmitter } from "./emitter.js";

export class EventEmitterAsyncResource extends EventEmitter {
  #resource;

  /** @param {any} [options] */
  constructor(options = undefined) {
    const settings = typeof options === "string" ? { name: options } : options;
    if (new.target === EventEmitterAsyncResource) requireString(settings?.name, "options.name");
    super(settings);
    const resource = new AsyncResource(settings?.name || new.target.name, settings);
    this.#resource = Object.assign(resource, { eventEmitter: this });
  }

  /** @param {string | symbol} event @param {any[]} values @returns {boolean} */
  emit(event, ...values) {
    return this.#resource.runInAsyncScope(super.emit, this, event, ...values);
  }

  emitDestroy() {
    this.#resource.emitDestroy();
  }

  get asyncId() {
    return this.#resource.asyncId();
  }

  get triggerAsyncId() {
    return this.#resource.triggerAsyncId();
  }

  get asyncResource() {
    return this.#resource;
  }
}
