// Steps through a recording. Whatever came from the script is only ever put in text nodes.
//
// The recording has `sources`, `functions` with their `rows` of assembly, and `steps`. A step is the
// state just before an instruction. It names its values, frames and objects by their positions in
// `pool`.
"use strict";

const byId = (id) => document.getElementById(id);
const recording = JSON.parse(byId("recording").textContent);
const { isCutShort, failure, sources, functions, pool } = recording;

// How much of a long source, line or function is shown on each side of the current place.
const LINE_REACH = 400;
const BYTE_REACH = 2000;
const ROW_REACH = 300;
// Browsers ignore an address that changes too often, so it is set again once stepping pauses.
const SETTLING_TIME = 300;

// One position past the last step stands for the end, where all of the output is there to see.
const end = recording.steps.length;
let position = 0;
let addressTimer;

function stepAt(index) {
  const [row, depth, inputs, ...pooled] = recording.steps[index];
  const [stack, frames, globals, objects, lookup, events] = pooled.map((entry) => pool[entry]);
  const running = functions[pool[frames[0]].function];
  return { running, row, depth, inputs, stack, frames, globals, objects, lookup, events };
}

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

function pair([name, index]) {
  return element("div", "pair", faint(name.endsWith("⇒") ? `${name} ` : `${name}: `), ...value(index));
}

/** The nearest step one way or the other that passes a test, if any does. */
function seek(direction, isWanted) {
  for (let index = position + direction; index >= 0 && index < end; index += direction) {
    if (isWanted(stepAt(index), index)) return index;
  }
  return undefined;
}

/** Has a click run to the next step that passes a test, or with Shift to the one before. */
function target(part, title, isWanted) {
  part.classList.add("target");
  part.title = title;
  part.onclick = (event) => {
    // The reader was selecting text.
    if (!event.shiftKey && !getSelection().isCollapsed) return;
    const direction = event.shiftKey ? -1 : 1;
    const found = seek(direction, isWanted) ?? seek(-direction, isWanted);
    if (found !== undefined) go(found);
    else byId("events").textContent = "No other recorded step is there.";
  };
  return part;
}

/** Scrolls a panel, and nothing around it, until a part of it is in sight. */
function reveal(panel, part) {
  const { offsetTop: top, offsetLeft: left } = part;
  if (top < panel.scrollTop || top > panel.scrollTop + panel.clientHeight - 40) {
    panel.scrollTop = top - panel.clientHeight / 3;
  }
  panel.scrollLeft = left > panel.clientWidth - 40 ? left - panel.clientWidth / 3 : 0;
}

/** Positions count UTF-8 bytes. */
function lineStarts(source) {
  if (source.starts) return source.starts;
  const encoder = new TextEncoder();
  source.bytes = encoder.encode(source.text);
  source.starts = [0];
  for (const line of source.text.split(/(?<=\n|\r(?!\n)|[\u2028\u2029])/)) {
    source.starts.push(source.starts.at(-1) + encoder.encode(line).length);
  }
  return source.starts;
}

/** The line of a step's instruction, counted from 0. */
function lineOf({ running, row }) {
  const instruction = running.rows[row];
  const starts = lineStarts(sources[running.source]);
  instruction.line ??= starts.findLastIndex((start, line) => {
    return start <= instruction.start && line < starts.length - 1;
  });
  return instruction.line;
}

function showSource(step) {
  const source = sources[step.running.source];
  const marked = step.running.rows[step.row];
  const [starts, current] = [lineStarts(source), lineOf(step)];
  const slice = (from, to) => new TextDecoder().decode(source.bytes.subarray(from, to)).replace(/[\r\n]+$/, "");
  const width = String(starts.length - 1).length;
  const isOn = (line, it) => it.running.source === step.running.source && lineOf(it) === line;
  const lines = [];
  const last = Math.min(current + LINE_REACH, starts.length - 2);
  for (let line = Math.max(current - LINE_REACH, 0); line <= last; line++) {
    const from = line === current ? Math.max(starts[line], marked.start - BYTE_REACH) : starts[line];
    const to = Math.min(starts[line + 1], from + 2 * BYTE_REACH);
    const [markStart, markEnd] = [marked.start, marked.end].map((at) => Math.min(Math.max(at, from), to));
    const mark = markStart < markEnd || line === current ? [element("mark", "", slice(markStart, markEnd))] : [];
    const row = element("div", "row", faint(`${line + 1}  `.padStart(width + 2)));
    row.append(from > starts[line] ? "…" : "", slice(from, markStart), ...mark);
    row.append(slice(markEnd, to), to < starts[line + 1] ? "…" : "");
    const arrives = (it, index) => isOn(line, it) && (index === 0 || !isOn(line, stepAt(index - 1)));
    lines.push(target(row, "Run to this line", arrives));
  }
  byId("source-name").textContent = `${baseName(source.name)}:${current + 1}`;
  byId("source").replaceChildren(...lines);
  if (lines.length > 0) reveal(byId("source"), byId("source").querySelector("mark"));
}

function showAssembly({ running, row: current, frames }) {
  const { rows, labels } = running;
  const first = Math.max(current - ROW_REACH, 0);
  const labelsAt = Map.groupBy(labels.keys(), (label) => labels[label]);
  const lines = rows.slice(first, current + ROW_REACH).flatMap((row, index) => {
    const className = first + index === current ? "row current" : "row";
    const line = element("div", className, faint(`${row.offset}  `.padStart(6)), row.text);
    target(line, "Run to this instruction", (it) => it.running === running && it.row === first + index);
    const names = labelsAt.get(row.offset) ?? [];
    return [...names.map((label) => element("div", "row faint", `L${label}:`)), line];
  });
  byId("function-name").textContent = pool[frames[0]].name;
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
  const box = (title, { pairs, leftOut }, receiver = []) => {
    const more = leftOut > 0 ? [faint(`and ${leftOut} more variables`)] : [];
    return element("div", "frame", title, ...[...receiver, ...pairs].map(pair), ...more);
  };
  const boxes = frames.map((index, height) => {
    const frame = pool[index];
    const title = element("b", "", frame.name);
    if (height > 0) target(title, "Run until this frame is on top", (it) => it.depth <= depth - height);
    return box(title, pool[frame.variables], frame.this === null ? [] : [["this", frame.this]]);
  });
  if (depth > frames.length) boxes.push(faint(`and ${depth - frames.length} more frames`));
  if (globals.pairs.length > 0) boxes.push(box(element("b", "", "globals"), globals));
  byId("frames").replaceChildren(...boxes);
}

/** An object's box, which says what it answered if a lookup asked it. */
function objectBox(object, lookup) {
  const title = element("div", "", element("b", "", object.title), objectNumber(object.id));
  const fields = object.fields.map(pair);
  const box = element("div", "object", title, ...fields, ...(object.hasMore ? [faint("…")] : []));
  const turn = lookup?.path.indexOf(object.id) ?? -1;
  if (turn < 0) return box;
  const isHolder = lookup.isFound && turn === lookup.path.length - 1;
  box.classList.add(isHolder ? "holder" : "passed");
  box.append(element("div", "verdict", `${turn + 1}. ${lookup.key} is ${isHolder ? "here" : "not here"}`));
  fields[object.fields.findIndex(([name]) => isHolder && name === lookup.key)]?.classList.add("sought");
  return box;
}

/** Each object stands in the column to the left of its prototype's. */
function showObjects({ objects: drawn, lookup }) {
  const objects = new Map(drawn.map((index) => [pool[index].id, pool[index]]));
  const height = (object) => {
    const prototype = objects.get(object.prototype);
    return prototype ? height(prototype) + 1 : 0;
  };
  const columns = [];
  const boxes = new Map();
  for (const object of [...objects.values()].sort((left, right) => left.id - right.id)) {
    boxes.set(object.id, objectBox(object, lookup));
    (columns[height(object)] ??= element("div", "column")).append(boxes.get(object.id));
  }
  const picture = element("div", "picture", ...columns.reverse());
  byId("objects").replaceChildren(objects.size > 0 ? picture : faint("none in view"));

  const arrows = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  for (const { id, prototype } of objects.values()) {
    if (!boxes.has(prototype)) continue;
    const path = arrows.appendChild(arrow(boxes.get(id), boxes.get(prototype)));
    if (lookup?.path.slice(0, -1).includes(id)) path.classList.add("walked");
  }
  picture.prepend(arrows);
  if (lookup) reveal(byId("objects"), boxes.get(lookup.path.at(-1)));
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
  const pieces = recording.printed.filter(([steps]) => steps <= position).map(([, text]) => text);
  panel.textContent = pieces.join("") + (position === end ? recording.lastOutput : "");
  panel.scrollTop = panel.scrollHeight;
}

function ending() {
  const outcome = failure === null ? "ended normally" : "failed";
  return isCutShort ? `The recording stops here. The program ran on and ${outcome}.` : `The program ${outcome}.`;
}

function showAddress() {
  try {
    history.replaceState(null, "", `#${position + 1}`);
  } catch {
    // Some browsers refuse so many changes. The timer tries again.
  }
}

function go(wanted) {
  position = Math.max(0, Math.min(wanted, end));
  const step = stepAt(Math.min(position, end - 1));
  byId("slider").value = position;
  byId("position").textContent = position < end ? `step ${position + 1} of ${end}` : "end";
  byId("events").textContent = position < end ? step.events.join("\n") : ending();
  byId("failure").hidden = failure === null || position < end;
  for (const id of ["first", "back"]) byId(id).disabled = position === 0;
  for (const id of ["forward", "over", "out", "last"]) byId(id).disabled = position === end;
  showSource(step);
  showAssembly(step);
  showStack(step);
  showFrames(step);
  showObjects(step);
  showOutput();
  showAddress();
  clearTimeout(addressTimer);
  addressTimer = setTimeout(showAddress, SETTLING_TIME);
}

/** The nearest step, one way or the other, that is at least `climb` calls further out. */
function outward(direction, climb) {
  const depth = position < end ? stepAt(position).depth : 1;
  return seek(direction, (step) => step.depth <= depth - climb) ?? (direction > 0 ? end : 0);
}

function baseName(name) {
  return name.split(/[\\/]/).at(-1);
}

function showNotice(text) {
  Object.assign(byId("notice"), { hidden: false, textContent: text });
}

function onKey(event) {
  const choose = {
    ArrowRight: () => (event.shiftKey ? outward(1, 0) : position + 1),
    ArrowLeft: () => (event.shiftKey ? outward(-1, 0) : position - 1),
    u: () => outward(1, 1),
    U: () => outward(event.shiftKey ? -1 : 1, 1),
    Home: () => 0,
    End: () => end,
  }[event.key];
  if (choose === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  go(choose());
}

function showNothingRan() {
  showNotice("No instruction ran, so there is nothing to step through.");
  byId("failure").hidden = failure === null;
  document.querySelector("main").remove();
  for (const control of document.querySelectorAll("button, input")) control.disabled = true;
}

function start() {
  document.title = byId("title").textContent = `joke · ${baseName(recording.title)}`;
  byId("failure").textContent = failure;
  if (end === 0) return showNothingRan();
  const outcome = failure === null ? "ended normally" : "failed: the last step shows how";
  if (isCutShort) {
    showNotice(`Recording stopped after ${end} steps. The program ran on and ${outcome}.`);
  } else if (failure !== null) {
    showNotice(`The program ${outcome}.`);
  }
  byId("slider").max = end;
  byId("slider").oninput = (event) => go(event.target.valueAsNumber);
  byId("first").onclick = () => go(0);
  byId("back").onclick = () => go(position - 1);
  byId("forward").onclick = () => go(position + 1);
  byId("over").onclick = () => go(outward(1, 0));
  byId("out").onclick = () => go(outward(1, 1));
  byId("last").onclick = () => go(end);
  document.onkeydown = onKey;
  // `page.html#120` opens at step 120.
  window.onhashchange = () => go((parseInt(location.hash.slice(1)) || 1) - 1);
  window.onhashchange();
}

start();
