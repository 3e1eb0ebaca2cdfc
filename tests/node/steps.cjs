// Runs named steps one after another, and prints what each gives or throws.
module.exports = async function steps(named) {
  for (const [name, step] of Object.entries(named)) {
    try {
      console.log(name, "=>", await step());
    } catch (error) {
      console.log(name, "throws", error.name, error.code);
    }
  }
};
