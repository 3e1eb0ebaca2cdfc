let text = "-".repeat(5000), wrong = 0;
for (let i = 0; i < 300; i++) {
  const [first, last] = [String(i % 10), i % 2 ? "é" : "€"];
  text = first + text + last;
  wrong += text[0] !== first || text.at(-1) !== last || text.charCodeAt(1) !== (i ? 48 + ((i - 1) % 10) : 45);
  if (i % 50 === 0) wrong += text[text.length] !== undefined || text[-1] !== undefined || text[2500] !== "-";
}
console.log(wrong, text.length); // prints: 0 5600
