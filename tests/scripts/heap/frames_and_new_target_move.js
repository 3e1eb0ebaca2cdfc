const litter = () => Array.from({ length: 100 }, () => new Array(400));
function* counter(state) {
  for (;;) state = { count: state.count + (yield state).step };
}
const make = () =>
  class {
    constructor() {
      litter();
      this.maker = new.target;
    }
  };
const steps = counter({ count: 0 });
steps.next();
let count, isOwnMaker = true;
for (let round = 0; round < 8; round++) {
  const Fresh = make();
  isOwnMaker &&= new Fresh().maker === Fresh;
  count = steps.next({ step: 2 }).value.count;
}
console.log(isOwnMaker, count); // prints: true 16

const names = Array.from({ length: 200 }, (_, index) => `v${index}`);
const declare = names.map((name, index) => `let ${name} = [${index}];`).join("");
const sum = Function(`${declare} return () => ${names.map((name) => `${name}[0]`).join("+")}`)();
litter();
console.log(sum()); // prints: 19900
