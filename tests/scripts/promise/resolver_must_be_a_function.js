new Promise(5); // throws: TypeError: Promise resolver 5 is not a function
