export class Shape {
  describe() { return `${this.sides} sides`; }
}
