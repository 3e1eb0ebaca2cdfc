// The checks that joke's own cases use, under the names that test262 gives them.
function assert(condition, subject = "the condition") {
  if (condition !== true) throw new Test262Error(`${subject} does not hold`);
}

assert.sameValue = (actual, expected, subject = "the value") => {
  if (!Object.is(actual, expected)) {
    throw new Test262Error(`${subject} is ${String(actual)}, not ${String(expected)}`);
  }
};

assert.compareArray = (actual, expected, subject = "the list") => {
  assert.sameValue(actual.length, expected.length, `the length of ${subject}`);
  expected.forEach((item, index) => assert.sameValue(actual[index], item, `${subject}[${index}]`));
};

assert.throws = (expected, action) => {
  try {
    action();
  } catch (error) {
    return assert.sameValue(error.constructor, expected, "the error's class");
  }
  throw new Test262Error(`no ${expected.name} was thrown`);
};
