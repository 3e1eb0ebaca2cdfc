exports.early = true;
exports.seenBySecond = require("./second.cjs").seen;
