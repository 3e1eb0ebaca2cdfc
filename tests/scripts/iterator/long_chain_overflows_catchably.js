let chain = [1].values();
for (let link = 0; link < 100000; link++) chain = chain.drop(0);
chain.next(); // throws: RangeError: Maximum call stack size exceeded
