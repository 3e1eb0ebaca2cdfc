// The bindings beneath files, processes, threads, codecs and realms. Their Rust has the details.

/** `undefined` blocks and returns. A callback gets the result later, and `null` is a missing one. */
type Completion = ((error: any, value?: any, extra?: any) => void) | undefined | null;
type Call = (done: Completion, ...values: any[]) => any;

declare module "joke:operations" {
  export function cancel(operation: number | undefined): void;
  export function setReferenced(operation: number | undefined, isReferenced: boolean): void;
}

declare module "joke:pipes" {
  export function kindOf(fd: number): "terminal" | "pipe" | "file" | "closed";
  export function whenReady(callback: () => void, fd: number, forWriting: boolean): number;
  export function tryRead(fd: number): Buffer | undefined;
  export function tryWrite(fd: number, bytes: Uint8Array, start: number): number;
  export function shutDown(fd: number): boolean;
  export function release(fd: number): boolean;
  export function adopt(fd: number): number;
  /** Only on Windows. */
  export function openChannel(name: string): number | undefined;
}

declare module "joke:files" {
  export * from "joke:operations";
  export * from "joke:pipes";
  export const constants: Readonly<Record<string, number>>;
  export const open: Call, close: Call, read: Call, write: Call, readFile: Call, writeFile: Call;
  export const fsync: Call, fdatasync: Call, truncate: Call, ftruncate: Call, access: Call;
  export const stat: Call, lstat: Call, fstat: Call, statfs: Call, chmod: Call, fchmod: Call;
  export const chown: Call, lchown: Call, fchown: Call, utimes: Call, lutimes: Call, futimes: Call;
  export const unlink: Call, rename: Call, link: Call, symlink: Call, copyFile: Call;
  export const readlink: Call, realpath: Call, mkdtemp: Call, mkdir: Call, rmdir: Call, rm: Call;
  export const readdir: Call, opendir: Call, readEntries: Call;
  export function closedir(listing: unknown): void;
  export function exists(path: string | Uint8Array): boolean;
  export function readInto(fd: unknown, view: unknown, ...span: (number | bigint)[]): number;
  export function openWatchQueue(): number;
  export function addWatch(queue: number, path: string | Uint8Array): number;
  export function removeWatch(queue: number, watch: number): void;
  export function readChanges(queue: number): [number, string, Buffer | undefined][];
}

declare module "joke:system" {
  export * from "joke:operations";
  export * from "joke:pipes";
  type Ending = [code?: number, signal?: number];
  export function spawn(done: Completion, request: object): [number, number, number[]];
  export function spawnSync(request: object): [number, Ending, Buffer[], Error | undefined];
  export function execve(request: object): never;
  export function abort(): never;
  export function kill(pid: number, signal: number): void;
  export function listenForSignal(callback: () => void, signal: number): number;
  export const signalNumbers: () => Record<string, number>, errorNumbers: typeof signalNumbers;
  export const dlopen: Record<string, number>;
  export const getuid: () => number, geteuid: typeof getuid, parentId: typeof getuid;
  export const getgid: typeof getuid, getegid: typeof getuid, availableParallelism: typeof getuid;
  export const setuid: (id: number) => void, seteuid: typeof setuid;
  export const setgid: typeof setuid, setegid: typeof setuid;
  export function getgroups(): number[];
  export function setgroups(...ids: number[]): void;
  export const userNamed: (name: string) => number | undefined, groupNamed: typeof userNamed;
  export function userInfo(): [number, number, Buffer[]];
  export function umask(mask: number | undefined): number;
  export function chdir(path: string): void;
  export function resourceUsage(ofThread: boolean): number[];
  export function uname(): string[];
  export function kernelReport(path: string): string | undefined;
  /** These three are only on Windows. */
  export function memory(): [free: number, total: number];
  export function uptime(): number;
  export function processors(): [[model: string, speed?: string][], times: number[]];
  export function getPriority(pid: number): number;
  export function setPriority(pid: number, priority: number): void;
  export function networkInterfaces(): [string[], boolean, number | undefined][];
  export function windowSize(fd: number): [number, number] | undefined;
  export function setRawMode(fd: number, isRaw: unknown): void;
  export function writeStandard(fd: number, data: string | Uint8Array): void;
  export function announceStream(fd: number, stream: object, write: Function | undefined): void;
}

declare module "joke:threads" {
  export * from "joke:operations";
  export function isMainThread(): boolean;
  export function threadId(): number;
  export function spawn(done: Completion, end: object, request: object): [object, number, number];
  export function terminate(handle: object): void;
}

declare module "joke:ports" {
  export * from "joke:operations";
  export function setHooks(describe: Function, revive: Function, seesPlainObjects: boolean): void;
  export function createChannel(): [object, object];
  export function joinBroadcast(name: string): object;
  export const close: (end: object) => boolean, isDrained: typeof close;
  export function arePeers(left: object, right: object): boolean;
  export function pack(value: unknown, buffers: ArrayBuffer[], ends: object[]): object;
  export function post(end: object, message: object): void;
  export function listen(callback: () => void, end: object): number;
  export function receive(end: object, isListener: boolean): object | undefined | null;
  export function endsOf(message: object): object[];
  export function unpack(message: object): any;
  export function toBytes(value: unknown): Buffer;
  export function fromBytes(bytes: Uint8Array): any;
}

declare module "joke:compression" {
  export function createFlate(mode: number, ...settings: unknown[]): object;
  export function createBrotli(compresses: boolean, values: number[], dictionary: unknown): object;
  export function feed(codec: object, input: Uint8Array): void;
  export function advance(done: Completion, codec: object, flush: number): any;
  export const reset: (codec: object) => void, close: typeof reset;
  export function setLevel(codec: object, level: number): void;
  export function crc32(data: unknown, start: number): number;
}

declare module "joke:hashing" {
  export function create(name: string, key?: unknown): object | undefined;
  export function copy(state: unknown): object;
  export function update(state: unknown, data: unknown): void;
  export function digest(state: unknown): Buffer;
  export function pbkdf2(done: Function | undefined, digest: string, ...values: unknown[]): Buffer;
  export function fillRandomly(bytes: Uint8Array): void;
  export function equalInConstantTime(left: unknown, right: unknown): boolean;
  export const webcrypto: Open;
}

declare module "joke:realms" {
  export function createRealm(): [Function, any];
  export function replaceGlobal(realm: Function, global: object): void;
  export function compile(text: string, name: string, ...settings: unknown[]): object;
  export function run(script: object, realm?: Function, timeout?: number, shows?: boolean): any;
  export function sourceMapUrl(script: object): string | undefined;
}
