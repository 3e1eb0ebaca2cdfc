// Formats, groups, counters and tables.
console.log();
console.log("%s|%s|%s|%s|%s", "text", -0, 5n, null, Symbol("s"));
console.log("%s|%s|%s", { a: { b: 1 } }, [1, [2]], { toString: () => "own" });
console.log("%s|%s|%s", new (class Named { toString() { return "named"; } })(), new Date(0), () => 1);
console.log("%d|%d|%d|%d|%d", "12", "1x", 1.5, 2n, Symbol());
console.log("%i|%i|%f|%f", "12.9px", 2n, "1.5e1x", {});
const cycle = {};
cycle.self = cycle;
console.log("%j|%j|%j", { a: [1] }, undefined, cycle);
console.log("%o|%O", [1], { a: { b: { c: { d: 1 } } } });
console.log("%cstyled", "color: red");
console.log("100%% %s %x %s", "sure");
console.log("100%%");
console.log("%", 1, "%s", { a: "b" });
console.log(1, "%s", 2);
console.info("info");
console.debug("debug");

console.group("outer", 1);
console.log("two\nlines");
console.groupCollapsed();
console.log({ long: "x".repeat(80) });
console.groupEnd();
console.groupEnd();
console.groupEnd();

console.count();
console.count("named");
console.count();
console.countReset();
console.count();

console.table([{ a: 1, b: "x" }, { a: 2, c: [1, 2, 3, 4, 5] }, 3]);
console.table([{ a: 1, b: 2 }], ["b", "missing"]);
console.table([[1, 2], [3, 4]]);
console.table({ row: { wide: "漢字", large: { a: 1, b: 2, c: 3 }, small: { a: 1 } } });
console.table(new Map([["key", { a: 1 }]]));
console.table(new Set(["a"]));
console.table([]);
console.table("not a table");

const { log } = console;
log("detached");
process.stdout.write("written ");
process.stdout.write(new Uint8Array([111, 107, 10]));
