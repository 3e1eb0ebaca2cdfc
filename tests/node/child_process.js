// Children, signals and the events of `process`.
const check = require("./check.cjs");
const { exec, execFileSync, execSync, fork, spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const { promisify } = require("node:util");

if (process.argv[2] === "echo") process.once("message", (message) => process.send([message]));
else main();

function main() {
  const run = (code, ...flags) => {
    const { status, signal, stdout } = spawnSync(process.execPath, [...flags, "-e", code], { encoding: "utf8" });
    return [status ?? signal, stdout];
  };
  const echo = async (message, options) => {
    const child = fork(__filename, ["echo"], options);
    child.send(message);
    return (await Promise.all([once(child, "message"), once(child, "disconnect")]))[0][0];
  };
  check({
    "arguments are not read by a shell": () => execFileSync("echo", ["$HOME;", "`id`", "*"], { encoding: "utf8" }),
    "shell, env, cwd": () => execSync("echo $A; pwd", { env: { A: "é" }, cwd: "/", encoding: "utf8" }),
    "input larger than a pipe": () => spawnSync("cat", { input: Buffer.alloc(1 << 20) }).stdout.length,
    "maxBuffer": () => spawnSync("yes", { maxBuffer: 10 }).error.code,
    "timeout, killSignal": () => spawnSync("sleep", ["60"], { timeout: 20, killSignal: "SIGKILL" }).signal,
    "a failure": () => promisify(exec)("echo out; exit 3").catch(({ code, stdout }) => [code, stdout]),
    "a missing program": () => once(spawn("/no/such/program"), "spawn"),
    "a fourth descriptor": () => spawn("sh", ["-c", "echo x >&3"], { stdio: [0, 1, 2, "pipe"] }).stdio[3].toArray(),
    "detached": () => `${spawnSync("sh", ["-c", "[ $(cut -d' ' -f6 /proc/$$/stat) = $$ ]"], { detached: true }).status}`,
    "backpressure": async () => {
      const child = spawn("cat");
      const hasRoom = child.stdin.write(Buffer.alloc(4 << 20));
      child.stdin.end();
      return [hasRoom, Buffer.concat(await child.stdout.toArray()).length];
    },
    "kill": () => {
      const child = spawn("sleep", ["60"]);
      return child.kill("SIGKILL") && once(child, "close");
    },
    "signal": () => once(spawn("sleep", ["60"], { signal: AbortSignal.abort() }), "exit"),
    "messages": () => echo({ text: "é\n" }),
    "advanced messages": () => echo(new Map([[1n, [new Date(0), Buffer.of(1)]]]), { serialization: "advanced" }),
    "a signal's listener": () => run(`const timer = setTimeout(() => {}, 60000);
      process.on("SIGTERM", (name) => { console.log(name); clearTimeout(timer); }); child_process.execSync("kill " + process.pid)`),
    "a signal's default returns": () => run(`const listen = () => {}; process.on("SIGTERM", listen).off("SIGTERM", listen);
      process.kill(process.pid); setTimeout(() => {}, 60000)`),
    "uncaught exceptions": () => run(`process.on("uncaughtExceptionMonitor", (_, origin) => console.log(origin));
      process.on("uncaughtException", (error) => console.log(error.message)); Promise.reject(new Error("late"))`),
    "rejections": () => run(`process.on("rejectionHandled", () => console.log("handled"));
      process.on("unhandledRejection", (reason, promise) => setImmediate(() => promise.catch(console.log))); Promise.reject(1)`),
    "exit runs no more jobs": () => run("Promise.resolve(1).then(console.log); process.exit(2)"),
    "--unhandled-rejections": () => run("Promise.reject(1)", "--unhandled-rejections=none"),
  });
}
