// Running a child to its end while the script waits.

import * as system from "joke:system";
import { abortError } from "../support/errors.js";
import { brief, signalName, toSignal } from "../system/errors.js";
import {
  DEFAULT_MAX_BUFFER,
  isGiven,
  requireLimits,
  toConnections,
  toRequest,
  toSpawnOptions,
} from "./options.js";
import { requireTextOrView } from "../support/validate.js";

/** A failure to start is part of the result. @param {object} request @returns {ReturnType<typeof system.spawnSync>} */
function attempt(request) {
  try {
    return system.spawnSync(request);
  } catch (error) {
    if (error.errno === undefined) throw error;
    return [0, [], undefined, error];
  }
}

/** @param {unknown} file @param {unknown} [args] @param {unknown} [given] */
export function spawnSync(file, args, given) {
  const options = toSpawnOptions(file, args, given);
  requireLimits(options);
  return binding.spawn(options);
}

/** Coverage tools replace this, through `process.binding`, to change what children are given. */
export const binding = { spawn: runToEnd };

/** @param {Record<string, any>} options */
function runToEnd(options) {
  const connections = toConnections(options.stdio, true);
  const encoding = options.encoding === "buffer" ? undefined : options.encoding || undefined;
  let { input } = options;
  if (typeof input === "string") input = Buffer.from(input, encoding);
  else if (input) requireTextOrView(input, "options.stdio[0]");
  if (input) connections[0] = "pipe";
  if (options.signal?.aborted) throw abortError(options.signal);
  const request = Object.assign(toRequest(options, connections), {
    input,
    timeout: options.timeout,
    killSignal: toSignal(options.killSignal ?? "SIGTERM"),
    maxBuffer:
      options.maxBuffer === undefined ? DEFAULT_MAX_BUFFER : (options.maxBuffer ?? Infinity),
  });

  const [pid, [status, signal], outputs, cause] = attempt(request);
  const output = outputs?.map(
    (/** @type {Buffer | undefined} */ bytes) =>
      (encoding ? bytes?.toString(encoding) : bytes) ?? null,
  );
  const result = {
    status: status ?? null,
    signal: signalName(signal),
    output: output ?? null,
    pid,
  };
  Object.assign(result, { stdout: output?.[1] ?? null, stderr: output?.[2] ?? null });
  if (cause === undefined) return result;
  const error = Object.assign(brief(cause, `spawnSync ${options.file}`), {
    path: options.file,
    spawnargs: options.args.slice(1),
  });
  return { error, ...result };
}

/** Gives the output, or throws. @param {string} file @param {string[]} args @param {Record<string, any>} options @param {string} command */
export function runChecked(file, args, options, command) {
  const result = /** @type {any} */ (spawnSync(file, args, options));
  if (!isGiven(options.stdio) && result.stderr?.length > 0) process.stderr.write(result.stderr);
  if (result.error) throw Object.assign(result.error, result);
  if (result.status === 0) return result.stdout;
  const complaint = result.stderr?.length > 0 ? `\n${result.stderr}` : "";
  throw Object.assign(new Error(`Command failed: ${command}${complaint}`), result);
}
