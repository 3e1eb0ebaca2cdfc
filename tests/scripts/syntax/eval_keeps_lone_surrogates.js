const lone = "\ud800";
console.log(eval(`"${lone}"`) === lone, eval(`"\\${lone}"`) === lone); // prints: true true
console.log(eval(`"\\\\${lone}"`) === `\\${lone}`); // prints: true
console.log(eval(`/é${lone}\\${lone}/`).source === `é${lone}\\${lone}`); // prints: true
console.log(eval(`"${lone}", () => "${lone}"`).toString() === `() => "${lone}"`); // prints: true
