const generator = (function* () { generator.next(); })();
generator.next(); // throws: TypeError: Generator is already running
