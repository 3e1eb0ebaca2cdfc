console.log([Temporal.PlainDate.from("2020-01-02")]); // prints: [ Temporal.PlainDate 2020-01-02 ]
