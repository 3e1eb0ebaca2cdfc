console.log((function () {}).caller); // prints: null
try {
  (() => {}).caller;
} catch (error) {
  console.log(error.name); // prints: TypeError
}
