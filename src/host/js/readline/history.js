// The lines that have been entered at a terminal, and walking through them.

export class History {
  #owner;
  /** The entry on show, or -1 for the line being typed. */
  #position = -1;
  /** What had been typed when the walk began, which entries must start with. @type {string | undefined} */
  #prefix;

  /** @param {any} owner The interface, whose `history` is the list, newest first. */
  constructor(owner) {
    this.#owner = owner;
  }

  /** @param {string} line */
  add(line) {
    const { history, historySize, removeHistoryDuplicates } = this.#owner;
    this.#position = -1;
    if (historySize === 0 || line.trim() === "") return;
    if (history[0] !== line) {
      if (removeHistoryDuplicates && history.includes(line))
        history.splice(history.indexOf(line), 1);
      history.unshift(line);
      if (history.length > historySize) history.pop();
    }
    this.#owner.emit("history", history);
  }

  stopSearching() {
    this.#prefix = undefined;
  }

  /** @param {1 | -1} direction 1 is older. @param {boolean} searches @returns {string | undefined} The line to show. */
  walk(direction, searches) {
    const { history, line, cursor } = this.#owner;
    if (
      direction > 0 ? this.#position >= history.length || history.length === 0 : this.#position < 0
    )
      return undefined;
    if (searches) this.#prefix ??= line.slice(0, cursor);
    const prefix = this.#prefix ?? "";
    const isWanted = (/** @type {string} */ entry) =>
      entry === undefined || (entry.startsWith(prefix) && entry !== line);
    do this.#position += direction;
    while (!isWanted(history[this.#position]));
    return history[this.#position] ?? prefix;
  }
}
