/*---
description: An agent receives shared memory, writes to it and reports
---*/
$262.agent.start(`
  $262.agent.receiveBroadcast((buffer, tag) => {
    Atomics.store(new Int32Array(buffer), 0, tag);
    $262.agent.report("stored");
  });
`);
const shared = new Int32Array(new SharedArrayBuffer(4));
$262.agent.broadcast(shared.buffer, 7);
while ($262.agent.getReport() !== "stored") $262.agent.sleep(1);
assert.sameValue(Atomics.load(shared, 0), 7);
