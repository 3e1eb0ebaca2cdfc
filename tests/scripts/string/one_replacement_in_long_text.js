const side = "-".repeat(300);
const text = `<${side}σ=${side}>`;
const short = (result) => result.replaceAll(side, "…");
console.log(short(text.replace(/^</, ""))); // prints: …σ=…>
console.log(short(text.replace(/(?<name>σ)=/, "[$<name>$1$$]"))); // prints: <…[σσ$]…>
console.log(short(text.replace("=", "$`"))); // prints: <…σ<…σ…>
console.log(short(text.replace(/>$/g, (match, index) => index))); // prints: <…σ=…603
