(async () => {
  for await (const line of require("node:readline/promises").createInterface(process.stdin)) console.log([line]);
  console.log("done");
})();
