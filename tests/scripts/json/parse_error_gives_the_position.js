JSON.parse('{\n  "a": 1,\n}'); // throws: SyntaxError: Expected double-quoted property name in JSON at position 12 (line 3 column 1)
