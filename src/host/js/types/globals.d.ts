// The host's own globals, as far as its JavaScript uses them.

/** What `callable` gives. Its constructor adds fields that the class of its methods does not list. */
type CallableClass<Body extends abstract new (...values: any[]) => object> = Function & {
  new (...values: any[]): InstanceType<Body> & Open;
  prototype: InstanceType<Body> & Open;
} & Omit<Body, "prototype"> &
  Open;

interface Open {
  [member: string | symbol]: any;
}

interface Buffer extends Uint8Array {
  toString(encoding?: string, start?: number, end?: number): string;
  subarray(start?: number, end?: number): any;
  write(text: string, ...position: (number | string)[]): number;
  copy(target: Uint8Array, targetStart?: number, start?: number, end?: number): number;
  equals(other: Uint8Array): boolean;
  [readOrWrite: `${"read" | "write"}${string}${"8" | "LE" | "BE"}`]: (...values: any[]) => any;
}
declare const Buffer: {
  new (size: number): Buffer;
  prototype: Buffer;
  from(source: unknown, encodingOrOffset?: string | number, length?: number): Buffer;
  alloc(size: number, fill?: unknown): Buffer;
  allocUnsafe(size: number): Buffer;
  allocUnsafeSlow(size: number): Buffer;
  concat(parts: Uint8Array[], length?: number): Buffer;
  compare(left: Uint8Array, right: Uint8Array): number;
  byteLength(source: unknown, encoding?: string): number;
  isBuffer(value: unknown): value is Buffer;
  isEncoding(name: unknown): boolean;
};

declare class Event {
  constructor(type: string, options?: object);
  readonly type: string;
}
declare class CustomEvent extends Event {}
declare class EventTarget {
  addEventListener(type: string, listener: Function, options?: object): void;
  removeEventListener(type: string, listener: Function, options?: object): void;
  dispatchEvent(event: Event): boolean;
}
declare class AbortSignal extends EventTarget {
  static any(signals: AbortSignal[]): AbortSignal;
  readonly aborted: boolean;
  readonly reason: any;
  throwIfAborted(): void;
}
declare class AbortController {
  readonly signal: AbortSignal;
  abort(reason?: unknown): void;
}
declare class DOMException extends Error {
  constructor(message?: string, name?: string | object);
}
declare class TextDecoder {
  constructor(label?: string, options?: object);
  readonly encoding: string;
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  decode(bytes?: ArrayBufferView | ArrayBuffer, options?: { stream?: boolean }): string;
}
declare class TextEncoder {
  encode(text?: string): Uint8Array;
}
declare class URL {
  constructor(text: string, base?: string | URL);
  static canParse(text: string): boolean;
  href: string;
  protocol: string;
  username: string;
  password: string;
  host: string;
  hostname: string;
  port: string;
  pathname: string;
  search: string;
  hash: string;
}

declare const Blob: typeof import("../web/blob.js").Blob;
declare const ReadableStream: any, TransformStream: any, URLSearchParams: any;

interface Timer {
  ref(): this;
  unref(): this;
  refresh(): this;
}
declare function setTimeout(callback: Function, delay?: number, ...values: unknown[]): Timer;
declare function setInterval(callback: Function, delay?: number, ...values: unknown[]): Timer;
declare function setImmediate(callback: Function, ...values: unknown[]): Timer;
declare function clearTimeout(timer: Timer | undefined): void;
declare function clearInterval(timer: Timer | undefined): void;
declare function clearImmediate(timer: Timer | undefined): void;
declare function queueMicrotask(callback: () => void): void;
declare function structuredClone<Value>(value: Value, options?: object): Value;

/** These are `undefined` where their pieces are not installed. */
declare const process: Open;
declare const console: Open;
declare const performance: Open;

interface ErrorConstructor {
  stackTraceLimit: number;
  captureStackTrace(error: object, hidden?: Function): void;
}
