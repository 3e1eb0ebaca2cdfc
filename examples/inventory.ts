// TypeScript runs as it is, with its types ignored: joke examples/inventory.ts

interface Item {
  name: string;
  price: number;
  count: number;
}

class Inventory<T extends Item> {
  readonly #items = new Map<string, T>();

  add(item: T): this {
    this.#items.set(item.name, item);
    return this;
  }

  get rows(): T[] {
    return [...this.#items.values()];
  }

  get worth(): number {
    return this.rows.reduce((sum, { price, count }) => sum + price * count, 0);
  }
}

const inventory = new Inventory<Item>()
  .add({ name: "rubber chicken", price: 12.5, count: 4 })
  .add({ name: "whoopee cushion", price: 3, count: 10 });

console.table(inventory.rows);
console.log("Worth: %d", inventory.worth);
