new RegExp("(a", "gi"); // throws: SyntaxError: Invalid regular expression: /(a/gi: Unterminated group
