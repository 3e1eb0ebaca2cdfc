// Strings and regular expressions.
import { words } from "../helpers.js";

export function stringAppend(size) {
  const list = words(size);
  return () => {
    let text = "";
    for (const word of list) text += word;
    return text.charCodeAt(size);
  };
}

export function stringTemplate(size) {
  const list = words(size);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += `${i}: ${list[i]}`.length;
    return total;
  };
}

export function stringCharCodeAt(size) {
  const text = words(size).join(" ");
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += text.charCodeAt(i);
    return total;
  };
}

export function stringSlice(size) {
  const text = words(size).join(" ");
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += text.slice(i, i + 5).length;
    return total;
  };
}

export function stringIndexOf(size) {
  const text = `${words(size).join(" ")} wordy`;
  return () => text.indexOf("wordy");
}

export function stringSplit(size) {
  const text = words(size).join(" ");
  return () => text.split(" ").length;
}

export function stringReplaceAll(size) {
  const text = words(size).join(" ");
  return () => text.replaceAll("word", "w").length;
}

export function stringCase(size) {
  const text = words(size).join(" ");
  return () => text.toUpperCase().toLowerCase().charCodeAt(size);
}

export function stringPadTrim(size) {
  const list = words(size);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += list[i].padStart(12).trim().length;
    return total;
  };
}

export function stringStartsWith(size) {
  const list = words(size);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += list[i].startsWith("word1") ? 1 : 0;
    return total;
  };
}

export function stringIterate(size) {
  const text = words(size).join(" ");
  return () => [...text].length;
}

export function uriComponent(size) {
  const text = words(size).join(" ");
  return () => decodeURIComponent(encodeURIComponent(text)).length;
}

export function regexpTest(size) {
  const list = words(size);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += /^[a-z]+\d{4}$/.test(list[i]) ? 1 : 0;
    return total;
  };
}

export function regexpMatchAll(size) {
  const text = words(size).join(" ");
  return () => [...text.matchAll(/([a-z]+)(\d+)/g)].length;
}

export function regexpReplace(size) {
  const text = words(size).join(" ");
  return () => text.replace(/\d+/g, (digits) => digits.length).length;
}

export function regexpSplit(size) {
  const text = words(size).join(" ");
  return () => text.split(/\s+/).length;
}
