// Reads CSV with a header row from standard input, and writes a JSON array of objects:
//
//     joke examples/csv_to_json.js < people.csv

const fs = require("node:fs");

/** The rows of some CSV. A quoted field may hold commas, line breaks and doubled quotes. */
function* parseRows(text) {
  const field = /(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r?\n|$)/y;
  let row = [];
  while (field.lastIndex < text.length || row.length > 0) {
    const start = field.lastIndex;
    const match = field.exec(text);
    if (!match) throw new SyntaxError(`Misplaced quote in the field at offset ${start}`);
    const [, quoted, plain, separator] = match;
    row.push(plain ?? quoted.replaceAll('""', '"'));
    if (separator !== ",") {
      yield row;
      row = [];
    }
  }
}

const [names, ...rows] = parseRows(fs.readFileSync(0, "utf8"));
const records = rows.map(row => Object.fromEntries(names.map((name, column) => [name, row[column]])));
console.log(JSON.stringify(records, null, 2));
