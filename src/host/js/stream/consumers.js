// node:stream/consumers: https://nodejs.org/api/webstreams.html#utility-consumers

/** @typedef {AsyncIterable<any>} Chunks */

/** @param {Chunks} stream */
async function blob(stream) {
  return new Blob(await Array.fromAsync(stream));
}

/** @param {Chunks} stream */
async function arrayBuffer(stream) {
  return (await blob(stream)).arrayBuffer();
}

/** @param {Chunks} stream */
async function buffer(stream) {
  return Buffer.from(await arrayBuffer(stream));
}

/** @param {Chunks} stream */
async function bytes(stream) {
  return new Uint8Array(await arrayBuffer(stream));
}

/** @param {Chunks} stream */
async function text(stream) {
  const decoder = new TextDecoder();
  let whole = "";
  for await (const chunk of stream)
    whole += typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true });
  return whole + decoder.decode();
}

/** @param {Chunks} stream */
async function json(stream) {
  return JSON.parse(await text(stream));
}

export default { arrayBuffer, blob, buffer, bytes, text, json };
