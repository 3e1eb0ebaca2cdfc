console.log(require("node:fs").readFileSync(0));
