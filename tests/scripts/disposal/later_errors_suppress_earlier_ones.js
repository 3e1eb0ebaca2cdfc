const stack = new AsyncDisposableStack();
stack.defer(() => { throw "outer"; });
stack.use(null);
stack.defer(async () => { throw "inner"; });
stack.disposeAsync().catch((error) => console.log(error.error, error.suppressed)); // prints: outer inner
