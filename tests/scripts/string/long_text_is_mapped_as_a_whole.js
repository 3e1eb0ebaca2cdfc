console.log("ΑΣΑΣ ".repeat(9000).toLowerCase() === "ασας ".repeat(9000)); // prints: true
console.log("abe\u0301".repeat(9000).normalize() === "ab\u00e9".repeat(9000)); // prints: true
