const tree = { children: [] };
tree.children.push(tree);
try {
  JSON.stringify(tree);
} catch (error) {
  const lines = error.message.split("\n");
  console.log(lines[0]); // prints: Converting circular structure to JSON
  console.log(lines.at(-1).trim()); // prints: --- index 0 closes the circle
}
