// The expected text is Node's, unless a comment says otherwise.
const names = ["Zoë", "adam", "Émile", "Ärger", "eve", "あい", "अमर", "علي"];
const sorted = locale => names.toSorted((a, b) => a.localeCompare(b, locale)).join();
const plurals = locale => [0, 1, 2, 5, 11, 1.5].map(n => new Intl.PluralRules(locale).select(n)).join();

console.log(sorted("en-US")); // prints: adam,Ärger,Émile,eve,Zoë,علي,अमर,あい
console.log(plurals("en-US")); // prints: other,one,other,other,other,other
console.log(new Intl.ListFormat("en-US").format(["A", "B", "C"])); // prints: A, B, and C
console.log(new Intl.RelativeTimeFormat("en-US").format(-3, "day")); // prints: 3 days ago
console.log(sorted("en-GB")); // prints: adam,Ärger,Émile,eve,Zoë,علي,अमर,あい
console.log(plurals("en-GB")); // prints: other,one,other,other,other,other
console.log(new Intl.ListFormat("en-GB").format(["A", "B", "C"])); // prints: A, B and C
console.log(new Intl.RelativeTimeFormat("en-GB").format(-3, "day")); // prints: 3 days ago
console.log(sorted("de")); // prints: adam,Ärger,Émile,eve,Zoë,علي,अमर,あい
console.log(plurals("de")); // prints: other,one,other,other,other,other
console.log(new Intl.ListFormat("de").format(["A", "B", "C"])); // prints: A, B und C
console.log(new Intl.RelativeTimeFormat("de").format(-3, "day")); // prints: vor 3 Tagen
console.log(sorted("fr")); // prints: adam,Ärger,Émile,eve,Zoë,علي,अमर,あい
console.log(plurals("fr")); // prints: one,one,other,other,other,one
console.log(new Intl.ListFormat("fr").format(["A", "B", "C"])); // prints: A, B et C
console.log(new Intl.RelativeTimeFormat("fr").format(-3, "day")); // prints: il y a 3 jours
console.log(sorted("ja")); // prints: adam,Ärger,Émile,eve,Zoë,あい,علي,अमर
console.log(plurals("ja")); // prints: other,other,other,other,other,other
console.log(new Intl.ListFormat("ja").format(["A", "B", "C"])); // prints: A、B、C
console.log(new Intl.RelativeTimeFormat("ja").format(-3, "day")); // prints: 3 日前
console.log(sorted("hi")); // prints: अमर,adam,Ärger,Émile,eve,Zoë,علي,あい
console.log(plurals("hi")); // prints: one,one,other,other,other,other
console.log(new Intl.ListFormat("hi").format(["A", "B", "C"])); // prints: A, B, और C
console.log(new Intl.RelativeTimeFormat("hi").format(-3, "day")); // prints: 3 दिन पहले
console.log(sorted("ar")); // prints: علي,adam,Ärger,Émile,eve,Zoë,अमर,あい
console.log(plurals("ar")); // prints: zero,one,two,few,many,other
console.log(new Intl.ListFormat("ar").format(["A", "B", "C"])); // prints: A وB وC
console.log(new Intl.RelativeTimeFormat("ar").format(-3, "day")); // prints: قبل 3 أيام
