// Prints the milliseconds that 100,000 of each locale-aware operation take.
const COUNT = 100000;

function time(name, job) {
  const start = Date.now();
  job();
  console.log(name, Date.now() - start);
}

function repeat(name, step) {
  time(name, () => {
    for (let i = 0; i < COUNT; i++) step(i);
  });
}

const numbers = new Intl.NumberFormat("de");
const dates = new Intl.DateTimeFormat("en-US");
repeat("NumberFormat", (i) => numbers.format(i * 1.37));
repeat("Number toLocaleString", (i) => (i * 1.37).toLocaleString());
repeat("DateTimeFormat", (i) => dates.format(i * 1e8));
repeat("Date toLocaleString", (i) => new Date(i * 1e8).toLocaleString());

const names = Array.from({ length: COUNT }, (_, i) => "Name" + ((i * 7919) % 100003).toString(36));
time("localeCompare", () => names.sort((a, b) => a.localeCompare(b)));
