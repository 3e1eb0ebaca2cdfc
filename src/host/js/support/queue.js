// A first-in, first-out queue.

/** @template Item */
export class Queue {
  /** A ring, whose length is a power of two. @type {(Item | undefined)[]} */
  #ring = [undefined, undefined];
  #first = 0;
  size = 0;

  /** @param {Item} item */
  push(item) {
    if (this.size === this.#ring.length) this.#grow();
    this.#ring[(this.#first + this.size++) & (this.#ring.length - 1)] = item;
  }

  /** @param {Item} item */
  unshift(item) {
    if (this.size++ === this.#ring.length) this.#grow();
    this.#first = (this.#first - 1) & (this.#ring.length - 1);
    this.#ring[this.#first] = item;
  }

  shift() {
    if (this.size === 0) return undefined;
    const item = this.#ring[this.#first];
    this.#ring[this.#first] = undefined;
    this.#first = (this.#first + 1) & (this.#ring.length - 1);
    this.size--;
    return item;
  }

  peek() {
    return this.#ring[this.#first];
  }

  /** @returns {Item[]} */
  toArray() {
    const items = [];
    for (let index = 0; index < this.size; index++) {
      items[index] = this.#ring[(this.#first + index) & (this.#ring.length - 1)];
    }
    return items;
  }

  /** Empties the queue, and gives what it held. */
  takeAll() {
    const items = this.toArray();
    this.#ring = [undefined, undefined];
    this.#first = this.size = 0;
    return items;
  }

  /** Repeating a full ring leaves its items in one run from the first. */
  #grow() {
    const ring = this.#ring;
    const { length } = ring;
    for (let index = 0; index < length; index++) {
      ring[length + index] = index < this.#first ? ring[index] : undefined;
      if (index < this.#first) ring[index] = undefined;
    }
  }
}
