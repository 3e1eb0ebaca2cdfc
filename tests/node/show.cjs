// Prints each case's source, then its value or what it throws.
module.exports = function show(...cases) {
  for (const run of cases) {
    const source = String(run).replace("() => ", "").replace(/\s+/g, " ");
    try {
      console.log(source, "=>", run());
    } catch (error) {
      console.log(source, "throws", error.name, error.code, error.message);
    }
  }
};
