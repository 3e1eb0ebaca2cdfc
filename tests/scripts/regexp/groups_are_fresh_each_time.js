const pair = /(?<left>\w)=(?:(?<right>\d)|(?<right>\w))/;
const first = pair.exec("a=1").groups;
first.extra = delete first.left;
console.log(JSON.stringify(pair.exec("b=c").groups)); // prints: {"left":"b","right":"c"}
pair.compile("(?<other>.)");
console.log(JSON.stringify(pair.exec("d").groups)); // prints: {"other":"d"}
