// Classes: fields, inheritance, overriding, `super`, accessors and private state.
// Step through it with `joke --explain classes.html examples/classes.js`.

class Animal {
  #meals = 0;

  constructor(name, legs) {
    this.name = name;
    this.legs = legs;
  }

  get isHungry() {
    return this.#meals === 0;
  }

  feed() {
    this.#meals++;
  }

  speak() {
    return `${this.name} makes a sound`;
  }
}

class Dog extends Animal {
  constructor(name, trick) {
    super(name, 4);
    this.trick = trick;
  }

  speak() {
    return `${super.speak()}: woof`;
  }
}

const cat = new Animal("Tom", 4);
const dog = new Dog("Rex", "fetch");

console.log(cat.speak()); // prints: Tom makes a sound
console.log(dog.speak()); // prints: Rex makes a sound: woof

dog.feed();
console.log(cat.isHungry, dog.isHungry); // prints: true false
console.log(dog instanceof Animal, cat instanceof Dog); // prints: true false
