// The bindings that every module may import.

declare module "joke:host" {
  /** The exports of another file of the host, which is compiled now if it has not been. */
  export function load(path: string): any;
  /** What `require` gives for one of Node's modules. */
  export function builtin(name: string): any;
  export function nextTick(callback: Function, ...values: unknown[]): void;
  /** The original members of `Function.prototype`. */
  export const functionMethods: Function;
  export const inspect: {
    (value: unknown, options?: object): string;
    colors: Record<string, [number, number]>;
    defaultOptions: Record<string, unknown>;
  };
  /** How many columns of a terminal the text fills. */
  export function isWindows(): boolean;
  export function stringWidth(text: string): number;
  export function getAsyncContext(): Map<symbol, unknown> | undefined;
  export function setAsyncContext(context: unknown): void;
  export function bindAsyncContext<Callback extends Function>(callback: Callback): Callback;
}

declare module "joke:errors" {
  type Coded = Error & { code: string; [detail: string]: any };
  export function codedError(code: string, message: string): Coded;
  export function codedTypeError(code: string, message: string): Coded;
  export function codedRangeError(code: string, message: string): Coded;
  /** `expected` follows "must be", as in `of type string`. */
  export function invalidType(name: string, expected: string, value: unknown): Coded;
  /** `reason` follows the name, as in `is invalid`. */
  export function invalidValue(name: string, reason: string, value: unknown): Coded;
  /** `expected` follows "It must be", as in `>= 0`. */
  export function outOfRange(name: string, expected: string, value: unknown): Coded;
  export function describeReceived(value: unknown): string;
}

declare module "joke:types" {
  type Test = (value: unknown) => boolean;
  export function isAnyArrayBuffer(value: unknown): value is ArrayBuffer;
  export function isUint8Array(value: unknown): value is Uint8Array;
  export const isArgumentsObject: Test, isArrayBuffer: Test, isArrayBufferView: Test;
  export const isAsyncFunction: Test, isBoxedPrimitive: Test, isDataView: Test, isDate: Test;
  export const isMap: Test, isNativeError: Test, isPromise: Test, isProxy: Test, isRegExp: Test;
  export const isSet: Test, isSharedArrayBuffer: Test, isTypedArray: Test;
}

declare module "joke:console" {
  export function print(level: string, text: string): void;
  export function usesColours(level: string): boolean;
  export function isTerminal(): boolean;
  export function setIndentation(spaces: number): void;
  export function format(options: object, ...values: unknown[]): string;
  export function drawTable(data: object, columns: unknown[] | undefined, options: object): string;
  export function now(): number;
  export function formatDuration(milliseconds: number): string;
}

declare module "joke:web" {
  export function punycodeEncode(text: string): string | undefined;
  export function punycodeDecode(text: string): string | undefined;
  export function targetListeners(target: EventTarget, type: string): Function[];
  /** Has a listener that was added run even after `stopImmediatePropagation`. */
  export function resistStopPropagation(
    target: EventTarget,
    type: string,
    listener: Function,
  ): void;
}

declare module "joke:engine" {
  export function collect(): void;
  export function heapSizes(): [used: number, limit: number];
  /** What keeps the event loop going. */
  export function countPending(): [timeouts: number, immediates: number, others: number];
  export function proxyParts(proxy: object): [target: any, handler: any];
  export function setResolution(conditions: string[], ...keepsLinks: boolean[]): void;
  /** The milliseconds that the event loop has slept. */
  export function idleTime(): number;
}
