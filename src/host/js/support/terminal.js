// The sequences that control a terminal, as ECMA-48 lays them out.

/** A command string such as a hyperlink, up to its terminator. */
const COMMAND_STRING = "(?:\\x1b\\]|\\x9d)[^\\x07\\x1b\\x9c]*(?:\\x07|\\x1b\\\\|\\x9c)";
const CONTROL_SEQUENCE = "(?:\\x1b\\[|\\x9b)[0-?]*[ -/]*[@-~]";
const ESCAPE_SEQUENCE = "\\x1b[ -/]*[0-Z^-~]";
const ANY_SEQUENCE = new RegExp(`${COMMAND_STRING}|${CONTROL_SEQUENCE}|${ESCAPE_SEQUENCE}`, "g");

/** @param {string} text */
export function stripControlSequences(text) {
  return text.replace(ANY_SEQUENCE, "");
}
