// Timers, promises and a top-level await: joke examples/retry.mjs

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Tries again after each failure, waiting twice as long each time. */
async function retry(task, { attempts = 5, delay = 5 } = {}) {
  for (let attempt = 1; ; attempt++, delay *= 2) {
    try {
      return await task(attempt);
    } catch (cause) {
      if (attempt === attempts) throw new Error(`Gave up after ${attempts} attempts`, { cause });
      console.log(`${cause.message}; trying again in ${delay} ms`);
      await sleep(delay);
    }
  }
}

async function fetchJoke(attempt) {
  await sleep(1);
  if (attempt < 3) throw new Error("The line is busy");
  return { setup: "What comes after a promise?", punchline: "Await and see." };
}

console.log(await retry(fetchJoke));
