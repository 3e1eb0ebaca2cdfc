// `util.parseArgs`: https://nodejs.org/api/util.html#utilparseargsconfig

import { codedTypeError, invalidType, invalidValue } from "joke:errors";
import { requireArray, requireBoolean, requireObject, requireString } from "../support/validate.js";

/** @typedef {{ type: "string" | "boolean", short?: string, multiple?: boolean, default?: unknown }} Option */
/** @typedef {{ kind: string, index: number, name?: string, rawName?: string, value?: string, inlineValue?: boolean }} Token */

/** Own properties only, so that a polluted prototype changes nothing. @param {any} object @param {string} key */
function own(object, key) {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** @param {string} name @param {any} given @returns {Option} */
function readOption(name, given) {
  const path = `options.${name}`;
  requireObject(given, path);
  const [type, short, multiple, fallback] = ["type", "short", "multiple", "default"].map((key) =>
    own(given, key),
  );
  if (type !== "string" && type !== "boolean")
    throw invalidType(`${path}.type`, "('string|boolean')", type);
  if (Object.hasOwn(given, "short")) {
    requireString(short, `${path}.short`);
    if (short.length !== 1)
      throw invalidValue(`${path}.short`, "must be a single character", short);
  }
  if (Object.hasOwn(given, "multiple")) requireBoolean(multiple, `${path}.multiple`);
  const requireType = type === "string" ? requireString : requireBoolean;
  if (fallback !== undefined && multiple) {
    requireArray(fallback, `${path}.default`);
    fallback.forEach((each, index) => requireType(each, `${path}.default[${index}]`));
  } else if (fallback !== undefined) {
    requireType(fallback, `${path}.default`);
  }
  return { type, short, multiple, default: fallback };
}

/** @param {string[]} words @param {Map<string, Option>} options @returns {Token[]} */
function tokenise(words, options) {
  const tokens = [];
  let index = 0;

  /** An option that needs a value and has none of its own takes the next word. @param {string} name @param {string} rawName @param {string} [inline] */
  function addOption(name, rawName, inline) {
    const takesNext =
      inline === undefined && options.get(name)?.type === "string" && index + 1 < words.length;
    const value = takesNext ? words[index + 1] : inline;
    tokens.push({
      kind: "option",
      name,
      rawName,
      index,
      value,
      inlineValue: value === undefined ? undefined : !takesNext,
    });
    if (takesNext) index++;
  }

  /** @param {string} letters */
  function addShortOptions(letters) {
    for (let position = 0; position < letters.length; position++) {
      const letter = letters[position];
      const name =
        Array.from(options.keys()).find((key) => options.get(key).short === letter) ?? letter;
      const takesRest = options.get(name)?.type === "string" && position + 1 < letters.length;
      addOption(name, `-${letter}`, takesRest ? letters.slice(position + 1) : undefined);
      if (takesRest) return;
    }
  }

  for (let isPastOptions = false; index < words.length; index++) {
    const word = words[index];
    if (isPastOptions || word.length < 2 || word[0] !== "-") {
      tokens.push({ kind: "positional", index, value: word });
    } else if (word === "--") {
      tokens.push({ kind: "option-terminator", index });
      isPastOptions = true;
    } else if (word[1] === "-") {
      const equals = word.indexOf("=", 3);
      const rawName = equals < 0 ? word : word.slice(0, equals);
      addOption(rawName.slice(2), rawName, equals < 0 ? undefined : word.slice(equals + 1));
    } else {
      addShortOptions(word.slice(1));
    }
  }
  return tokens;
}

/** @param {Token} token @param {string} name @param {Option | undefined} option @param {boolean} allowPositionals */
function checkUsage({ rawName, value, inlineValue }, name, option, allowPositionals) {
  if (!option) {
    const advice = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(rawName)}`;
    throw codedTypeError(
      "ERR_PARSE_ARGS_UNKNOWN_OPTION",
      `Unknown option '${rawName}'${allowPositionals ? advice : ""}`,
    );
  }
  const misuse = (/** @type {string} */ message) =>
    codedTypeError("ERR_PARSE_ARGS_INVALID_OPTION_VALUE", message);
  const spelling = `${option.short ? `-${option.short}, ` : ""}--${name}`;
  if (option.type === "string" && value === undefined)
    throw misuse(`Option '${spelling} <value>' argument missing`);
  if (option.type === "boolean" && value !== undefined)
    throw misuse(`Option '${spelling}' does not take an argument`);
  if (!inlineValue && value?.length > 1 && value[0] === "-") {
    const example = rawName.startsWith("--")
      ? `'${rawName}=-XYZ'`
      : `'--${name}=-XYZ' or '${rawName}-XYZ'`;
    throw misuse(
      `Option '${rawName}' argument is ambiguous.\nDid you forget to specify the option argument for '${rawName}'?\n` +
        `To specify an option argument starting with a dash use ${example}.`,
    );
  }
}

function commandLineWords() {
  if (!process) return [];
  const hasNoScript = process.execArgv.some((flag) =>
    /^(?:-e|-p|-pe|--eval|--print)(?:=|$)/.test(flag),
  );
  return process.argv.slice(hasNoScript ? 1 : 2);
}

/** @param {any} config */
export function parseArgs(config = {}) {
  const words = own(config, "args") ?? commandLineWords();
  const strict = own(config, "strict") ?? true;
  const allowPositionals = own(config, "allowPositionals") ?? !strict;
  const allowNegative = own(config, "allowNegative") ?? false;
  const givesTokens = own(config, "tokens") ?? false;
  const given = own(config, "options") ?? {};
  requireArray(words, "args");
  for (const [name, flag] of Object.entries({
    strict,
    allowPositionals,
    allowNegative,
    tokens: givesTokens,
  }))
    requireBoolean(flag, name);
  requireObject(given, "options");
  const options = new Map(Object.keys(given).map((name) => [name, readOption(name, given[name])]));

  const tokens = tokenise(words, options);
  const values = { __proto__: null };
  const positionals = [];
  for (const token of tokens) {
    if (token.kind === "positional") {
      if (!allowPositionals) {
        const message = `Unexpected argument '${token.value}'. This command does not take positional arguments`;
        throw codedTypeError("ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL", message);
      }
      positionals.push(token.value);
    } else if (token.kind === "option") {
      const isNegated = allowNegative && token.name.startsWith("no-") && token.value === undefined;
      const name = isNegated ? token.name.slice(3) : token.name;
      const option = options.get(name);
      const known = isNegated && option?.type !== "boolean" ? options.get(token.name) : option;
      if (strict) checkUsage(token, name, known, allowPositionals);
      token.name = name;
      if (name === "__proto__") continue;
      const value = token.value ?? !isNegated;
      if (option?.multiple) (values[name] ??= []).push(value);
      else values[name] = value;
    }
  }
  for (const [name, option] of options) {
    if (option.default !== undefined && name !== "__proto__") values[name] ??= option.default;
  }
  return givesTokens ? { values, positionals, tokens } : { values, positionals };
}
