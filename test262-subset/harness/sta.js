// The error that a failed check throws. The runner loads this file for every test.
class Test262Error extends Error {
  name = "Test262Error";
}
