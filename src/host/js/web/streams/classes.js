// Every class of the web's streams.

export { ReadableByteStreamController, ReadableStreamBYOBRequest } from "./byte_supply.js";
export {
  CompressionStream,
  DecompressionStream,
  TextDecoderStream,
  TextEncoderStream,
} from "./codecs.js";
export {
  ReadableStream,
  ReadableStreamBYOBReader,
  ReadableStreamDefaultReader,
} from "./readable.js";
export { ByteLengthQueuingStrategy, CountQueuingStrategy } from "./strategies.js";
export { ReadableStreamDefaultController } from "./supply.js";
export { TransformStream, TransformStreamDefaultController } from "./transform.js";
export {
  WritableStream,
  WritableStreamDefaultController,
  WritableStreamDefaultWriter,
} from "./writable.js";
