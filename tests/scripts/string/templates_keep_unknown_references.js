console.log("abc".replace("b", "[$`$&$'$$$1$<x>$]")); // prints: a[abc$$1$<x>$]c
console.log("abc".replace(/(?<x>b)/, "[$01$10$2$<x>$<y>$<]")); // prints: a[bb0$2b$<]c
console.log("ab".replaceAll("", "-")); // prints: -a-b-
