Error.prepareStackTrace = (error, sites) => ({ sites, usual: new Error("inner").stack });
function make() { return new Error("outer"); }
const { sites, usual } = make().stack;
console.log(sites[0].getFunctionName(), sites[0].getLineNumber()); // prints: make 2
console.log(usual.split("\n")[0]); // prints: Error: inner
