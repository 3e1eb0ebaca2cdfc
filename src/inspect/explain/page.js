// Steps through a recording. Whatever came from the script is only ever put in text nodes.
//
// The recording has `sources`, `functions` with their `rows` of assembly, and `steps`. A step is the
// state just before an instruction. It names its values, frames and objects by their positions in
// `pool`.
"use strict";

const byId = (id) => document.getElementById(id);
const { isCutShort, sources, functions, pool, steps } = JSON.parse(byId("recording").textContent);

// How much of a long source or function is shown on each side of the current place.
const SOURCE_REACH = 20_000;
const ROW_REACH = 300;

// One position past the last step stands for the end, where all of the output is there to see.
const end = steps.length;
let position = 0;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const faint = (text) => element("span", "faint", text);
const objectNumber = (id) => element("span", "number", `#${id}`);

function value(index) {
  const { text, object } = pool[index];
  return object === null ? [text] : [text, objectNumber(object)];
}

const pair = ([name, index]) => element("div", "pair", faint(`${name}: `), ...value(index));

/** Scrolls a panel, and nothing around it, until a part of it is in sight. */
function reveal(panel, part) {
  const { offsetTop: top, offsetLeft: left } = part;
  if (top < panel.scrollTop || top > panel.scrollTop + panel.clientHeight - 40) {
    panel.scrollTop = top - panel.clientHeight / 3;
  }
  panel.scrollLeft = left > panel.clientWidth - 40 ? left - panel.clientWidth / 3 : 0;
}

function showSource(source, row) {
  // Positions count UTF-8 bytes.
  source.bytes ??= new TextEncoder().encode(source.text);
  const slice = (from, to) => new TextDecoder().decode(source.bytes.subarray(from, to));
  const from = Math.max(row.start - SOURCE_REACH, 0);
  const markEnd = Math.min(row.end, row.start + SOURCE_REACH);
  const to = markEnd + SOURCE_REACH;
  const mark = element("mark", "", slice(row.start, markEnd));
  const before = (from > 0 ? "…" : "") + slice(from, row.start);
  const after = slice(markEnd, to) + (to < source.bytes.length ? "…" : "");
  const line = slice(0, row.start).split("\n").length;
  byId("source-name").textContent = `${baseName(source)}:${line}`;
  byId("source").replaceChildren(before, mark, after);
  reveal(byId("source"), mark);
}

function showAssembly({ name, rows, labels }, current) {
  const first = Math.max(current - ROW_REACH, 0);
  const labelsAt = Map.groupBy(labels.keys(), (label) => labels[label]);
  const lines = rows.slice(first, current + ROW_REACH).flatMap((row, index) => {
    const className = first + index === current ? "row current" : "row";
    const line = element("div", className, faint(`${row.offset}  `.padStart(6)), row.text);
    const names = labelsAt.get(row.offset) ?? [];
    return [...names.map((label) => element("div", "row faint", `L${label}:`)), line];
  });
  byId("function-name").textContent = name;
  byId("assembly").replaceChildren(...lines);
  reveal(byId("assembly"), byId("assembly").querySelector(".current"));
}

/** The values that the instruction is about to take are marked. */
function showStack({ stack, inputs }) {
  const cell = (index, depth) => element("div", depth < inputs ? "input" : "", ...value(index));
  const cells = stack.toReversed().map(cell);
  byId("stack").replaceChildren(...(cells.length > 0 ? cells : [faint("empty")]));
}

function showFrames({ frames, depth, globals }) {
  const box = (title, pairs) => element("div", "frame", element("b", "", title), ...pairs.map(pair));
  const boxes = frames.map((index) => {
    const frame = pool[index];
    const receiver = frame.this === null ? [] : [["this", frame.this]];
    return box(functions[frame.function].name, [...receiver, ...pool[frame.variables]]);
  });
  if (depth > frames.length) boxes.push(faint(`and ${depth - frames.length} more frames`));
  if (pool[globals].length > 0) boxes.push(box("globals", pool[globals]));
  byId("frames").replaceChildren(...boxes);
}

/** Each object stands in the column to the left of its prototype's. */
function showObjects(step) {
  const objects = new Map(pool[step.objects].map((index) => [pool[index].id, pool[index]]));
  const height = (object) => {
    const prototype = objects.get(object.prototype);
    return prototype ? height(prototype) + 1 : 0;
  };
  const columns = [];
  const boxes = new Map();
  for (const object of [...objects.values()].sort((left, right) => left.id - right.id)) {
    const title = element("div", "", element("b", "", object.title), objectNumber(object.id));
    const more = object.hasMore ? [faint("…")] : [];
    boxes.set(object.id, element("div", "object", title, ...object.fields.map(pair), ...more));
    (columns[height(object)] ??= element("div", "column")).append(boxes.get(object.id));
  }
  const picture = element("div", "picture", ...columns.reverse());
  byId("objects").replaceChildren(objects.size > 0 ? picture : faint("none in view"));

  const arrows = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  for (const { id, prototype } of objects.values()) {
    if (boxes.has(prototype)) arrows.append(arrow(boxes.get(id), boxes.get(prototype)));
  }
  picture.prepend(arrows);
}

function arrow(from, to) {
  const start = `${from.offsetLeft + from.offsetWidth},${from.offsetTop + 12}`;
  const [x, y] = [to.offsetLeft, to.offsetTop + 12];
  const curve = `M${start} C${x - 20},${from.offsetTop + 12} ${x - 32},${y} ${x},${y}`;
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  path.setAttribute("d", `${curve} m-6,-4 l6,4 l-6,4`);
  return path;
}

function showOutput() {
  const panel = byId("output");
  panel.textContent = steps.slice(0, position).map((step) => step.printed).join("");
  panel.scrollTop = panel.scrollHeight;
}

function go(wanted) {
  position = Math.max(0, Math.min(wanted, end));
  const step = steps[Math.min(position, end - 1)];
  const frame = pool[step.frames[0]];
  const running = functions[frame.function];
  const ending = isCutShort ? "The recording stops here." : "The program has ended.";
  byId("slider").value = position;
  byId("position").textContent = position < end ? `step ${position + 1} of ${end}` : "end";
  byId("events").textContent = position < end ? step.events.join("     ") : ending;
  byId("first").disabled = byId("back").disabled = position === 0;
  byId("last").disabled = byId("forward").disabled = byId("over").disabled = position === end;
  showSource(sources[running.source], running.rows[frame.row]);
  showAssembly(running, frame.row);
  showStack(step);
  showFrames(step);
  showObjects(step);
  showOutput();
}

/** The nearest step, one way or the other, that is not inside a call from this one. */
function over(direction) {
  const depth = steps[position]?.depth ?? 1;
  let next = position + direction;
  while (steps[next]?.depth > depth) next += direction;
  return next;
}

function baseName(source) {
  return source.name.split(/[\\/]/).at(-1);
}

function showNotice(text) {
  Object.assign(byId("notice"), { hidden: false, textContent: text });
}

function onKey(event) {
  const wanted = {
    ArrowRight: event.shiftKey ? over(1) : position + 1,
    ArrowLeft: event.shiftKey ? over(-1) : position - 1,
    Home: 0,
    End: end,
  }[event.key];
  if (wanted === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  go(wanted);
}

function start() {
  if (end === 0) return showNotice("No instruction ran, so there is nothing to step through.");
  if (isCutShort) {
    showNotice(`Recording stopped after ${end} steps and the program ran on. --explain-steps records more.`);
  }
  document.title = byId("title").textContent = `joke · ${baseName(sources[0])}`;
  byId("slider").max = end;
  byId("slider").oninput = (event) => go(event.target.valueAsNumber);
  byId("first").onclick = () => go(0);
  byId("back").onclick = () => go(position - 1);
  byId("forward").onclick = () => go(position + 1);
  byId("over").onclick = () => go(over(1));
  byId("last").onclick = () => go(end);
  document.onkeydown = onKey;
  // `page.html#120` opens at step 120.
  window.onhashchange = () => go((parseInt(location.hash.slice(1)) || 1) - 1);
  window.onhashchange();
}

start();
