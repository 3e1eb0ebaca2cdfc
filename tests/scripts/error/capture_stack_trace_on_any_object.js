function Failure(message) {
  this.message = message;
  Error.captureStackTrace(this, Failure);
}
Failure.prototype.name = "Failure";
function make() { return new Failure("broken"); }
const failure = make();
const lines = failure.stack.split("\n");
console.log(lines[0]); // prints: Failure: broken
console.log(lines[1].startsWith("    at make (")); // prints: true
console.log(Object.keys(failure).join()); // prints: message
failure.stack = "replaced";
console.log(failure.stack); // prints: replaced

Error.captureStackTrace(failure, function notRunning() {});
console.log(failure.stack); // prints: Failure: broken
Error.captureStackTrace(Object.freeze({})); // throws: TypeError: Cannot define property stack, object is not extensible
