// Runs named cases in turn, which may be async, and prints each one's value or the code of its error.
module.exports = async function check(cases) {
  for (const [name, run] of Object.entries(cases)) {
    try {
      console.log(`${name}:`, await run());
    } catch (error) {
      console.log(`${name} throws`, error.name, error.code);
    }
  }
};
