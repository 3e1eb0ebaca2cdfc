const check = require("./check.cjs");
const { once } = require("node:events");
const { BroadcastChannel, MessageChannel, Worker, receiveMessageOnPort } = require("node:worker_threads");

const start = (code, options) =>
  new Worker(`const { parentPort, workerData } = require("node:worker_threads"); ${code}`, { eval: true, ...options });
const reply = async (worker) => (await once(worker, "message"))[0];

check({
  "values": () => {
    const value = { list: [1, , -0], text: "é\ud800", big: -(2n ** 70n), pattern: /a/gi, table: new Map([[new Set([1]), null]]) };
    value.self = value;
    value.view = new Uint16Array([1, 2, 3]).subarray(1);
    return reply(start("parentPort.postMessage(workerData)", { workerData: value }));
  },
  "transfer": () => {
    const [{ port1, port2 }, { buffer }] = [new MessageChannel(), Uint8Array.of(7)];
    port1.postMessage(buffer, [buffer]);
    return [buffer.detached, new Uint8Array(receiveMessageOnPort(port2).message)];
  },
  "a function": () => new MessageChannel().port1.postMessage(() => {}),
  "a port in a message": () => {
    const { port1, port2 } = new MessageChannel();
    start("parentPort.once('message', ({ port }) => port.postMessage('hello'))").postMessage({ port: port2 }, [port2]);
    return reply(port1);
  },
  "shared memory": async () => {
    const counter = new Int32Array(new SharedArrayBuffer(4));
    const count = () => start("for (let i = 0; i < 1000; i++) Atomics.add(workerData, 0, 1)", { workerData: counter });
    await Promise.all([count(), count()].map((worker) => once(worker, "exit")));
    return counter[0];
  },
  "broadcast": async () => {
    const channel = new BroadcastChannel("news");
    start("const channel = new BroadcastChannel('news'); channel.postMessage(1); channel.close()");
    const [{ data }] = await once(channel, "message");
    channel.close();
    return data;
  },
  "an error": () => once(start("throw Object.assign(new RangeError('no'), { code: 'NO' })"), "exit"),
  "exit": () => once(start("process.exit(4)"), "exit"),
  "terminate": async () => {
    const worker = start("parentPort.postMessage(0); for (;;);");
    await reply(worker);
    return worker.terminate();
  },
  "its files are closed": async () => {
    const worker = start("parentPort.postMessage(require('node:fs').openSync('/dev/null'))");
    const [fd] = await Promise.all([reply(worker), once(worker, "exit")]);
    return require("node:fs").fstatSync(fd);
  },
  "env, argv": () => reply(start("parentPort.postMessage([{ ...process.env }, process.argv[2]])", { env: { A: 1 }, argv: [2] })),
  "stdin, stdout": async () => {
    const worker = start("console.log('got'); process.stdin.pipe(process.stdout)", { stdin: true, stdout: true });
    worker.stdin.end("this");
    return (await worker.stdout.toArray()).join("");
  },
  "resourceLimits": () =>
    once(start("for (const kept = []; ; ) kept.push(new Array(1e5).fill(0))", { resourceLimits: { maxOldGenerationSizeMb: 16 } }), "exit"),
});
