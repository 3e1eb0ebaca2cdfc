// Repeats an action until the engine's caches hold, and gives its last result.
function warm(action) {
  for (let round = 0; round < 20; round++) action();
  return action();
}
