const { createHash, randomBytes, randomFillSync } = require("node:crypto");
require("./show.cjs")(
  () => ["md5", "sha1", "SHA-224", "sha256", "sha384", "sha512"].map(name => createHash(name).update("é").digest("base64")),
  () => createHash("md5").update("61", "hex").update(Buffer.of(98)).digest(),
  () => createHash("md5").update(1),
  () => { const hash = createHash("md5"); hash.digest(); hash.update(""); },
  () => [randomBytes(32).some(Boolean), randomFillSync(Buffer.alloc(32), 2).readUInt16LE()],
  () => randomBytes(-1),
);
