// The channels of node:diagnostics_channel, to which the host publishes without loading that.

/** A channel that nothing uses can be collected. @type {Map<string | symbol, WeakRef<any>>} */
export const channels = new Map();

/** @param {string} name @param {unknown} message */
export function publish(name, message) {
  channels.get(name)?.deref()?.publish(message);
}
