enum Colour { Red, Green = 5, Blue, Mixed = Red | Green, "odd name" = -1 }
enum Colour { Later = Blue + 1 }
const enum Way { Up = "UP", Down = `${Up}SIDE DOWN`, }
enum Nothing {}
console.log(Colour, Way, Nothing);

namespace Shapes.Round {
  export const pi: number = 3, { turn } = { turn: 2 * pi };
  export let made = 0
  export function area(radius: number) { made++; return pi * radius ** 2 + later(); }
  export function shadowed(made: number, Round?: string) { { var pi = 4; } return { made, pi, turn }; }
  export class Disc { size = area(1); }
  export enum Fill { Solid }
  export interface Only { types: 1 }
  const hidden = 1;
}
namespace Shapes {
  export namespace Round { export function later() { return made; } }
  export import Disc = Round.Disc;
  import Only = Types.Only;
}
namespace Types { export type Only = 1; }
Shapes.Round.made = 10;
console.log(new Shapes.Disc().size, Shapes.Round.shadowed(1), Object.keys(Shapes.Round).join());

function greet() { return greet.word; }
namespace greet { export const word = "hello"; }
console.log(greet(), typeof Types);

abstract class Animal<T> {
  legs = 4
  protected ["tail"] = true
  constructor(public readonly name: string, private age = 1) {}
  abstract speak(): T;
}
class Dog extends Animal<string> implements Object {
  declare breed: string;
  constructor(name: string, protected readonly?: string) {
    const shout = name.toUpperCase();
    super(shout)
    console.log(this.readonly);
  }
  override speak() { return "woof"; }
}
console.log(new Dog("rex", "ready"));
console.log(new (eval(`(${Animal})`))("copy").age);

// Erasing must not join or part what the types kept apart or together.
const sum = 1 + 2 as number
const list = [sum] as number[]
(() => console.log(sum, list))()
const wrap = async <
  T,
>(value: T): Promise<
  T
> => value;
const made = () => <object>{ by: <string>"brackets" };
import path = require("node:path");
wrap(path.sep).then((separator) => console.log(separator, made(), module.exports));
export = { whole: true };
