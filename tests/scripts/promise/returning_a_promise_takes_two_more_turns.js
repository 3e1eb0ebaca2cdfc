let turn = 0;
const count = () => { if (++turn < 5) Promise.resolve().then(count); };
(async () => 1)().then(() => console.log(turn)); // prints: 0
(async () => Promise.resolve(1))().then(() => console.log(turn)); // prints: 2
Promise.resolve().then(count);
