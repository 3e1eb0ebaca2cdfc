const marks = (pair) => "a" + pair.repeat(3000);
console.log(marks("\u0301\u0316").localeCompare(marks("\u0316\u0301"))); // prints: 0
console.log(marks("\u0f71\u0f73").localeCompare(marks("\u0f71\u0f73") + "b")); // prints: -1

const words = (text) => Array.from(new Intl.Segmenter("en", { granularity: "word" }).segment(text), (it) => it.segment);
const sentence = "It's 3.14, isn't it? 日本語を話す。";
console.log(words(sentence.repeat(200)).join("|") === Array(200).fill(words(sentence).join("|")).join("|")); // prints: true
console.log(words("x".repeat(9000) + " y").map((word) => word.length)); // prints: [ 9000, 1, 1 ]
