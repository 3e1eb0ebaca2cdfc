eval(`1 + ${"7".repeat(3e6)}n`); // throws: SyntaxError: Maximum BigInt size exceeded
