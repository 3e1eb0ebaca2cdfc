// Run through sandbox-reach.sh. Walks everything that the sandbox can reach, by every property, getter and
// prototype of the globals and of each module, and reports whatever belongs to the machine.
const SECRET = "a-secret-of-the-machine";
const OUTSIDE = new Set(["readFileSync", "openSync", "spawnSync", "execSync", "tryRead", "chdir", "execPath", "getuid"]);
const seen = new Set();
const pending = [[globalThis, "globalThis"]];

function attempt(read, path) {
  try {
    pending.push([read(), path]);
  } catch {
    // What throws has given nothing away.
  }
}

function walk() {
  while (pending.length > 0) {
    const [value, path] = pending.pop();
    if (typeof value === "string" && value.includes(SECRET)) console.log("leak:", path);
    if (Object(value) !== value || seen.has(value)) continue;
    seen.add(value);
    if (value instanceof Promise) attempt(() => value.catch(() => {}) && undefined, path);
    attempt(() => Object.getPrototypeOf(value), `${path}.__proto__`);
    for (const key of Reflect.ownKeys(value)) {
      const place = `${path}.${String(key)}`;
      const { get, set, value: held } = Object.getOwnPropertyDescriptor(value, key);
      if (OUTSIDE.has(key)) console.log("leak:", place);
      pending.push([held, place], [get, place], [set, place]);
      if (get) attempt(() => value[key], place);
    }
  }
}

const { builtinModules } = await import("node:module");
const MACHINE = ["child_process", "fs", "fs/promises", "os", "process", "tty", "worker_threads"];
const denied = [];
for (const name of new Set([...builtinModules, ...MACHINE])) {
  try {
    pending.push([await import(name.startsWith("node:") ? name : `node:${name}`), name]);
  } catch (error) {
    denied.push(error.code === "ERR_ACCESS_DENIED" ? name : `${name} (${error.message})`);
  }
}
const vm = await import("node:vm");
attempt(() => vm.runInNewContext("this.constructor.constructor('return this')()"), "a context");
attempt(() => new Error().stack, "a stack");
for (const specifier of ["joke:files", "joke:system", "joke:threads", "./sandbox-reach.js"]) {
  await import(specifier).then(() => console.log("leak:", specifier), () => {});
}
walk();
console.log(MACHINE.filter((name) => !denied.includes(name)));
console.log(denied.filter((name) => name.includes("(")), typeof process, seen.size > 2000);
