// Numbers, BigInts and dates.
import { numbers } from "../helpers.js";

export function integerArithmetic(size) {
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += (Math.imul(i, 31) ^ (i >>> 3)) % 1000;
    return total;
  };
}

export function mathFunctions(size) {
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += Math.floor(Math.sqrt(i)) + Math.round(i / 3);
    return total;
  };
}

export function numberToString(size) {
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += String(i / 7).length;
    return total;
  };
}

export function numberToFixed(size) {
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += (i / 7).toFixed(2).length;
    return total;
  };
}

export function numberParse(size) {
  const list = numbers(size).map((number) => `${number}.5`);
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += parseInt(list[i], 10) + Number(list[i]);
    return total;
  };
}

export function bigintArithmetic(size) {
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += Number((BigInt(i) * 6364136223846793005n + 1n) % 1009n);
    return total;
  };
}

export function bigintToString(size) {
  return () => (7n ** BigInt(size)).toString().length;
}

export function dateFields(size) {
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += new Date(i * 1e9).getUTCMonth();
    return total;
  };
}

export function dateText(size) {
  return () => {
    let total = 0;
    for (let i = 0; i < size; i++) total += Date.parse(new Date(i * 1e9).toISOString()) / 1e9;
    return total;
  };
}
