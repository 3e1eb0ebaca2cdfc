const lines = require("node:readline").createInterface({ input: process.stdin, output: process.stdout });
lines.question("Name? ", name => console.log(`Hello, ${name}`));
lines.on("line", line => console.log([line])).on("close", () => console.log("closed"));
