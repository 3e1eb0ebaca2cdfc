// Where the prompt and the line being edited lie on a terminal, and redrawing them.

import { stringWidth } from "joke:host";
import { stripControlSequences } from "../support/terminal.js";
import { clearScreenDown, cursorTo, moveCursor } from "./cursor.js";

/** Where the cursor is after some text, from its start. @param {any} owner @param {string} text */
export function displayPosition({ columns, tabSize }, text) {
  let rows = 0;
  let offset = 0;
  for (const character of stripControlSequences(text)) {
    if (character === "\n") {
      rows += Math.ceil(offset / columns) || 1;
      offset = 0;
    } else if (character === "\t") {
      offset += tabSize - (offset % tabSize);
    } else {
      const width = character < " " ? 0 : stringWidth(character);
      // A wide character does not straddle two rows.
      if (width === 2 && (offset + 1) % columns === 0) offset++;
      offset += width;
    }
  }
  const cols = offset % columns;
  return { cols, rows: rows + (offset - cols) / columns };
}

/** @param {any} owner */
export function redraw(owner) {
  const { output } = owner;
  const text = owner.getPrompt() + owner.line;
  const end = displayPosition(owner, text);
  const cursor = owner.getCursorPos();
  if (owner.prevRows > 0) moveCursor(output, 0, -owner.prevRows);
  cursorTo(output, 0);
  clearScreenDown(output);
  owner._writeToOutput(text);
  // A terminal does not start the next row until something is written in it.
  if (end.cols === 0) owner._writeToOutput(" ");
  cursorTo(output, cursor.cols);
  if (end.rows > cursor.rows) moveCursor(output, 0, cursor.rows - end.rows);
  owner.prevRows = cursor.rows;
}

/** Completions in columns. An empty one starts a new group. @param {string[]} words @param {number} columns */
export function tabulate(words, columns) {
  const width = words.reduce((widest, word) => Math.max(widest, stringWidth(word)), 0) + 2;
  const perRow = Number.isFinite(columns) ? Math.max(Math.floor(columns / width), 1) : 1;
  const rows = [[]];
  for (const word of words) {
    if (word === "") rows.push([], []);
    else if (rows.at(-1).length === perRow) rows.push([word]);
    else rows.at(-1).push(word);
  }
  const pad = (word, index, row) =>
    index === row.length - 1 ? word : word + " ".repeat(width - stringWidth(word));
  return `\r\n${rows.map((row) => row.map(pad).join("")).join("\r\n")}\r\n\r\n`;
}
