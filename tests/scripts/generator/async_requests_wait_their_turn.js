const generator = (async function* () { yield 1; await null; yield 2; yield 3; })();
const requests = [generator.next(), generator.next(), generator.return(9), generator.next()];
Promise.all(requests).then((results) => {
  console.log(results.map((result) => result.value + ":" + result.done).join()); // prints: 1:false,2:false,9:true,undefined:true
});
