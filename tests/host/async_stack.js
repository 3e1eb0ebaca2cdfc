// A stack goes on through the async functions that await the one that threw.
async function inner() { await 0; throw new Error("deep"); }
async function middle() { await inner(); }
async function outer() { await middle(); }
outer().catch((error) => console.log(error.stack.replace(/\(.*\.js/g, "(")));
