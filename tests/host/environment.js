// `process.env` holds only strings, and otherwise passes for a plain object.
const { env } = process;
for (const name of Object.keys(env)) delete env[name];

env.PORT = 8080;
env.PORT++;
env.EMPTY = undefined;
Object.assign(env, { DEBUG: false });
console.log(env.PORT, typeof env.PORT, env.EMPTY, typeof env.DEBUG);

delete env.EMPTY;
delete env.DEBUG;
console.log(env, { ...env }, structuredClone(env), JSON.stringify(env));
console.log("%o", env);
console.log(require("node:util").types.isProxy(env), "PORT" in env, env.hasOwnProperty("EMPTY"));

const child = Object.create(env);
child.PORT = 1;
console.log(child.PORT, env.PORT);

const refused = [
  () => (env.NAME = Symbol()),
  () => (env[Symbol()] = "text"),
  () => Object.defineProperty(env, "NAME", { get() {} }),
  () => Object.defineProperty(env, "NAME", { value: "text", writable: false }),
];
for (const attempt of refused) {
  try {
    attempt();
  } catch (error) {
    console.log(error.name, "NAME" in env);
  }
}
