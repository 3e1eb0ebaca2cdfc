// The order of ticks, jobs, immediates and timers, and the events of `process`.
const { log } = console;
const steps = [order, intervals, clearing, failures];
const next = () => setTimeout(steps.shift() ?? (() => {}));

function order() {
  setTimeout(() => {
    log("first timeout");
    Promise.resolve().then(() => log("job between timeouts"));
  });
  setTimeout((a, b) => (log("second timeout", a, b), next()), 0, "with", "arguments");
  setImmediate((a) => log("immediate", a), 1);
  queueMicrotask(() => {
    log("microtask");
    process.nextTick(log, "tick from a job");
  });
  Promise.resolve().then(() => log("job"));
  process.nextTick(() => process.nextTick(log, "tick from a tick"));
  log("synchronous");
}

function intervals() {
  let count = 0;
  const interval = setInterval(function () {
    log("interval", ++count, this === interval);
    if (count === 3) clearInterval(interval), next();
  }, 1);
}

function clearing() {
  const never = () => log("never");
  clearTimeout(setTimeout(never));
  clearTimeout(+setTimeout(never));
  clearImmediate(setImmediate(never));
  clearTimeout(undefined);
  const idle = setTimeout(never, 1e6);
  log(idle.constructor.name, idle.hasRef(), idle.unref() === idle, idle.hasRef());
  let runs = 0;
  const again = setTimeout(() => (log("refreshed", runs), runs++ ? next() : again.refresh()));
}

function failures() {
  process.once("uncaughtException", (error) => log("uncaught", error.message));
  process.on("unhandledRejection", (reason) => log("unhandled", reason));
  const late = Promise.reject("handled in time");
  queueMicrotask(() => late.catch(log));
  Promise.reject("first");
  Promise.reject("second");
  setImmediate(() => { throw new Error("in an immediate"); });
}

process.once("beforeExit", () => setTimeout(log, 0, "revived"));
process.on("exit", (status) => log("exit", status));
next();
