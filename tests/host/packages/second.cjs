exports.seen = Object.keys(require("./first.cjs"));
