// The playground's page. Scripts run in workers, so that ending those stops any script.

const element = (id) => document.getElementById(id);
const tabs = [...document.querySelectorAll("[role=tab]")];
const workers = new Set();
let engine;

function setStatus(text) {
  element("status").textContent = text;
  element("stop").disabled = workers.size === 0;
}

function stop() {
  for (const worker of workers) worker.terminate();
  workers.clear();
}

function print(text, isWarning) {
  const line = document.createElement("span");
  line.textContent = `${text}\n`;
  if (isWarning) line.className = "warning";
  element("output").append(line);
}

/** The stepper is a page that joke wrote, in a frame that can reach nothing. The rest is text. */
function show(view, text) {
  if (view === "stepper") element(view).srcdoc = text;
  else element(view).textContent = text;
}

function start(views) {
  const worker = new Worker("worker.js", { type: "module" });
  const finish = () => {
    worker.terminate();
    workers.delete(worker);
    if (workers.size === 0) setStatus("Done");
  };
  worker.onmessage = ({ data }) => {
    if (!workers.has(worker)) return;
    if (data.isDone) finish();
    else if (data.view === "output") print(data.text, data.isWarning);
    else show(data.view, data.text);
  };
  worker.onerror = () => {
    print("The worker could not start.", true);
    finish();
  };
  const [name, source] = [element("language").value, element("source").value];
  worker.postMessage({ engine, views, name, source });
  workers.add(worker);
}

function run() {
  stop();
  for (const tab of tabs) show(tab.getAttribute("aria-controls"), "");
  // The stepper has a run of its own, so that a script that never ends can be seen into as well.
  start(["output"]);
  start(["tree", "assembly", "stepper"]);
  setStatus("Running…");
}

function select(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    element(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

for (const tab of tabs) tab.onclick = () => select(tab);
element("run").onclick = run;
element("stop").onclick = () => {
  stop();
  setStatus("Stopped");
};
element("source").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element("run").click();
};

try {
  // The file is compressed already, since not every static server would do that.
  const response = await fetch("playground.wasm.gz");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const received = await response.blob();
  const [first] = new Uint8Array(await received.slice(0, 1).arrayBuffer());
  // Some servers have the browser decompress it. A module starts with a zero.
  const stream = received.stream();
  const plain = first === 0 ? stream : stream.pipeThrough(new DecompressionStream("gzip"));
  engine = await WebAssembly.compile(await new Response(plain).arrayBuffer());
  element("run").disabled = false;
  run();
} catch (error) {
  setStatus(`The engine could not be loaded: ${error.message}`);
}
