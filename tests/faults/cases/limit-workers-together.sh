#!/bin/bash
# Each worker would fit under the limit alone, but not all of them.
"$1" --max-memory 64M -e '
  const hold = `globalThis.kept = new Uint8Array(20 << 20);
    for (let i = 0; i < 1e5; i++) [i];
    require("worker_threads").parentPort.once("message", () => {}).postMessage(0)`;
  (async () => {
    for (let count = 0; count < 5; count++) await events.once(new worker_threads.Worker(hold, { eval: true }), "message");
  })().then(() => console.log("all fitted"), (error) => console.log(/memory limit/.test(error.message))).finally(process.exit)'
