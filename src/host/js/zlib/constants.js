// zlib.constants and zlib.codes.

/** @type {Record<string, number>} */
const all = { __proto__: null };

/** Numbers some names in order. @param {string} prefix @param {string} names */
function count(prefix, names, first = 0, step = 1) {
  return names.split(/\s+/).map((name, index) => {
    all[prefix + name] = first + index * step;
    return prefix + name;
  });
}

const statuses = [
  ...count("Z_", "OK STREAM_END NEED_DICT"),
  ...count("Z_", "ERRNO STREAM_ERROR DATA_ERROR MEM_ERROR BUF_ERROR VERSION_ERROR", -1, -1),
];
count("Z_", "NO_FLUSH PARTIAL_FLUSH SYNC_FLUSH FULL_FLUSH FINISH BLOCK");
count("Z_", "DEFAULT_STRATEGY FILTERED HUFFMAN_ONLY RLE FIXED");
count("Z_", "DEFAULT_COMPRESSION NO_COMPRESSION BEST_SPEED", -1);
count("", "DEFLATE INFLATE GZIP GUNZIP DEFLATERAW INFLATERAW UNZIP BROTLI_DECODE BROTLI_ENCODE", 1);
count("BROTLI_OPERATION_", "PROCESS FLUSH FINISH EMIT_METADATA");
count("BROTLI_MODE_", "GENERIC TEXT FONT");
count(
  "BROTLI_PARAM_",
  "MODE QUALITY LGWIN LGBLOCK DISABLE_LITERAL_CONTEXT_MODELING SIZE_HINT LARGE_WINDOW NPOSTFIX NDIRECT",
);
count("BROTLI_DECODER_PARAM_", "DISABLE_RING_BUFFER_REALLOCATION LARGE_WINDOW");
count("BROTLI_DECODER_RESULT_", "ERROR SUCCESS NEEDS_MORE_INPUT NEEDS_MORE_OUTPUT");

export const constants = Object.freeze(
  Object.assign(all, {
    Z_BEST_COMPRESSION: 9,
    Z_MIN_WINDOWBITS: 8,
    Z_MAX_WINDOWBITS: 15,
    Z_DEFAULT_WINDOWBITS: 15,
    Z_MIN_CHUNK: 64,
    Z_MAX_CHUNK: Infinity,
    Z_DEFAULT_CHUNK: 16384,
    Z_MIN_MEMLEVEL: 1,
    Z_MAX_MEMLEVEL: 9,
    Z_DEFAULT_MEMLEVEL: 8,
    Z_MIN_LEVEL: -1,
    Z_MAX_LEVEL: 9,
    Z_DEFAULT_LEVEL: -1,
    BROTLI_DEFAULT_MODE: 0,
    BROTLI_MIN_QUALITY: 0,
    BROTLI_MAX_QUALITY: 11,
    BROTLI_DEFAULT_QUALITY: 11,
    BROTLI_MIN_WINDOW_BITS: 10,
    BROTLI_MAX_WINDOW_BITS: 24,
    BROTLI_LARGE_MAX_WINDOW_BITS: 30,
    BROTLI_DEFAULT_WINDOW: 22,
    BROTLI_MIN_INPUT_BLOCK_BITS: 16,
    BROTLI_MAX_INPUT_BLOCK_BITS: 24,
  }),
);

/** From each status's name to its number, and back. */
export const codes = Object.freeze(
  Object.fromEntries(
    statuses.flatMap((name) => [
      [name, all[name]],
      [all[name], name],
    ]),
  ),
);
