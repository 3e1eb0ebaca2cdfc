// What Node documents for Windows. It runs in an empty directory, and prints "ok" at the end.

const assert = require("node:assert/strict");
const { execFileSync, execSync, fork, spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { getSystemErrorName } = require("node:util");
const { Worker } = require("node:worker_threads");

const { execPath } = process;
const here = process.cwd();
const text = { encoding: "utf8" };

function write(name, contents) {
  fs.mkdirSync(path.dirname(name), { recursive: true });
  fs.writeFileSync(name, contents);
}

const checks = {
  paths() {
    assert.equal(path, path.win32);
    assert.match(here, /^[A-Z]:\\/);
    assert.match(__dirname, /^[A-Z]:\\/);
    assert.ok(path.isAbsolute(__dirname));
    assert.equal(path.resolve("x"), `${here}\\x`);
    assert.equal(path.resolve("/x"), `${here.slice(0, 2)}\\x`);
    assert.equal(path.relative("C:\\a\\b", "c:\\A\\c"), "..\\c");
    assert.equal(path.posix.resolve("x"), `${here.slice(2).replaceAll("\\", "/")}/x`);
  },

  urls() {
    assert.equal(pathToFileURL("C:\\a b\\#c").href, "file:///C:/a%20b/%23c");
    assert.equal(pathToFileURL("\\\\server\\share\\f").href, "file://server/share/f");
    assert.equal(fileURLToPath("file:///C:/a%20b/c"), "C:\\a b\\c");
    assert.equal(fileURLToPath("file:///a", { windows: false }), "/a");
    assert.throws(() => fileURLToPath("file:///a"), { code: "ERR_INVALID_FILE_URL_PATH" });
  },

  async modules() {
    write("node_modules/kit/package.json", '{ "exports": { "./*": "./lib/*.js" } }');
    write("node_modules/kit/lib/where.js", "module.exports = __filename");
    write("app é/main.cjs", 'module.exports = [require("kit/where"), require(".\\\\data.json")]');
    write("app é/data.json", "7");
    write(
      "app é/main.mjs",
      'export { default } from "kit/where"; export const { url, dirname } = import.meta',
    );
    const where = `${here}\\node_modules\\kit\\lib\\where.js`;
    assert.deepEqual(require(`${here}/app é/main.cjs`), [where, 7]);
    assert.equal(require.resolve(`${here}/app é/data`), `${here}\\app é\\data.json`);
    const url = pathToFileURL("app é/main.mjs").href;
    assert.deepEqual(
      { ...(await import(url)) },
      { default: where, url, dirname: `${here}\\app é` },
    );
    await assert.rejects(import(`${here}\\app é\\main.mjs`), {
      code: "ERR_UNSUPPORTED_ESM_URL_SCHEME",
    });
    write("worker.cjs", 'require("worker_threads").parentPort.postMessage(__filename)');
    assert.deepEqual(await once(new Worker(`${here}\\worker.cjs`), "message"), [
      `${here}\\worker.cjs`,
    ]);
  },

  environment() {
    process.env.Mixed = "1";
    process.env.MIXED += "2";
    assert.deepEqual(
      Object.keys(process.env).filter((name) => /^mixed$/i.test(name)),
      ["Mixed"],
    );
    assert.deepEqual([process.env.mixed, "mIxEd" in process.env], ["12", true]);
    delete process.env.MIXED;
    assert.equal(process.env.Mixed, undefined);
  },

  system() {
    assert.deepEqual([process.platform, os.type(), os.EOL], ["win32", "Windows_NT", "\r\n"]);
    assert.equal(process.getuid, undefined);
    assert.ok(fs.statSync(os.tmpdir()).isDirectory() && fs.statSync(os.homedir()).isDirectory());
    assert.ok(os.totalmem() >= os.freemem() && os.freemem() > 0 && os.uptime() > 0);
    assert.ok(os.cpus().length > 0 && process.memoryUsage().rss > 1 << 20);
    assert.deepEqual([os.userInfo().uid, os.userInfo().shell], [-1, null]);
    assert.match(os.release(), /^\d+\.\d+\.\d+$/);
  },

  files() {
    assert.throws(() => fs.readFileSync("missing"), { code: "ENOENT", errno: -4058 });
    assert.equal(getSystemErrorName(-4058), "ENOENT");
    assert.throws(() => fs.readFileSync("."), { code: "EISDIR" });
    assert.throws(() => fs.writeFileSync(".", ""), { code: "EISDIR" });
    write("tree/sub/f.js", "abcdef");
    const fd = fs.openSync("tree/sub/f.js", "r+");
    fs.writeSync(fd, "X", 4);
    fs.writeSync(fd, "Y");
    assert.equal(fs.fstatSync(fd).ino, fs.statSync("tree\\sub\\f.js").ino);
    fs.closeSync(fd);
    fs.appendFileSync("tree/sub/f.js", "\n");
    assert.equal(fs.readFileSync("tree/sub/f.js", "utf8"), "YbcdXf\n");
    assert.throws(() => fs.openSync("tree/sub/f.js", "wx"), { code: "EEXIST" });
    assert.equal(fs.realpathSync("tree/sub/.."), `${here}\\tree`);
    assert.deepEqual(fs.globSync("tree/**/*.js"), ["tree\\sub\\f.js"]);
    assert.deepEqual(fs.globSync(`${here}/tree/*`), [`${here}\\tree\\sub`]);
    assert.deepEqual(fs.globSync("tree/**/*.js", { exclude: ["tree/sub/*"] }), []);
    fs.utimesSync("tree/sub/f.js", 1, 2.5);
    assert.equal(fs.statSync("tree/sub/f.js").mtimeMs, 2500);
    fs.chmodSync("tree/sub/f.js", 0o444);
    assert.equal(fs.statSync("tree/sub/f.js").mode, 0o100444);
    assert.throws(() => fs.accessSync("tree/sub/f.js", fs.constants.W_OK), { code: "EPERM" });
    fs.cpSync("tree", "copy", { recursive: true });
    assert.throws(() => fs.cpSync("tree", "tree/in", { recursive: true }), {
      code: "ERR_FS_CP_EINVAL",
    });
    fs.unlinkSync("copy/sub/f.js");
    fs.rmSync("copy", { recursive: true });
    assert.equal(fs.existsSync("copy"), false);
    assert.match(fs.mkdtempSync("t-"), /^t-\w{6}$/);
    assert.ok(fs.statfsSync(".").blocks > 0);
    fs.writeFileSync(os.devNull, "nothing");
  },

  async watching() {
    fs.mkdirSync("watched");
    const watcher = fs.watch("watched");
    // The system may start to watch only a little later.
    const writer = setInterval(() => fs.writeFileSync("watched/new.txt", "x"), 50);
    assert.equal((await once(watcher, "change"))[1], "new.txt");
    clearInterval(writer);
    watcher.close();
  },

  shells() {
    assert.equal(execSync('echo "%A%"& echo two', { ...text, env: { A: "1" } }), '"1"\r\ntwo\r\n');
    assert.equal(spawnSync("exit 3", { shell: true }).status, 3);
    assert.equal(execFileSync("cmd", ["/c", "cd"], { ...text, cwd: "tree" }), `${here}\\tree\r\n`);
    write("batch.cmd", "@echo ran");
    assert.equal(spawnSync("batch.cmd").error.code, "EINVAL");
    assert.equal(execSync("batch", text), "ran\r\n");
    assert.equal(spawnSync("missing").error.code, "ENOENT");
    write(
      "package.json",
      JSON.stringify({ scripts: { say: `"${execPath}" -p process.argv.at(-1)` } }),
    );
    assert.equal(execFileSync(execPath, ["--run", "say", "--", "a & b\\"], text), "a & b\\\n");
  },

  blockingChildren() {
    const words = ["a b", '"q"', "%PATH% & ^", "end\\", "", "é"];
    const said = execFileSync(execPath, ["-p", "JSON.stringify(process.argv.slice(1))", ...words]);
    assert.deepEqual(JSON.parse(said), words);
    const input = Buffer.alloc(300_000, "é");
    assert.deepEqual(
      execFileSync(execPath, ["-e", "process.stdin.pipe(process.stdout)"], { input }),
      input,
    );
    const endless = spawnSync(execPath, ["-e", "for (;;);"], { timeout: 100 });
    assert.deepEqual(
      [endless.error.code, endless.signal, endless.status],
      ["ETIMEDOUT", "SIGTERM", null],
    );
    const noisy = spawnSync(execPath, ["-e", "for (;;) console.log(1)"], { maxBuffer: 10 });
    assert.equal(noisy.error.code, "ENOBUFS");
    assert.throws(() => spawnSync(execPath, { stdio: [0, 1, 2, "pipe"] }), /stdio on Windows/);
  },

  async children() {
    const echo = spawn(execPath, ["-e", "process.stdin.pipe(process.stdout)"]);
    const input = Buffer.alloc(300_000, "abc");
    echo.stdin.end(input);
    assert.deepEqual(Buffer.concat(await echo.stdout.toArray()), input);
    const endless = spawn(execPath, ["-e", "for (;;);"]);
    assert.ok(process.kill(endless.pid, 0) && endless.kill());
    assert.deepEqual(await once(endless, "close"), [null, "SIGTERM"]);
    assert.throws(() => process.kill(endless.pid, 0), { code: "ESRCH" });
  },

  async forks() {
    write("echo.cjs", 'process.on("message", (message) => process.send([message, process.ppid]))');
    const [echo, long] = [fork("echo.cjs"), "x".repeat(200_000)];
    echo.send(long);
    assert.deepEqual((await once(echo, "message"))[0], [long, process.pid]);
    echo.disconnect();
    assert.deepEqual(await once(echo, "close"), [0, null]);
    write("hasty.cjs", 'process.send("last words"); process.exit(2)');
    assert.equal((await once(fork("hasty.cjs"), "message"))[0], "last words");
    write("silent.cjs", "");
    assert.deepEqual(await once(fork("silent.cjs"), "close"), [0, null]);
  },
};

(async () => {
  for (const check of Object.values(checks)) {
    try {
      await check();
    } catch (error) {
      console.log(check.name, error);
    }
  }
  console.log("ok");
})();
