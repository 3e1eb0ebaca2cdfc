const show = require("./show.cjs");
const cycle = { list: [1, , 3], when: new Date(0), pattern: /a/g, map: new Map([[{}, new Set([1n])]]) };
cycle.self = cycle;
show(
  () => new TextEncoder().encode("é€\ud800"),
  () => ({ ...new TextEncoder().encodeInto("a€😀", new Uint8Array(5)) }),
  () => new TextDecoder().decode(Uint8Array.of(0xef, 0xbb, 0xbf, 97, 255)),
  () => new TextDecoder("latin1").decode(Uint8Array.of(0xe9)),
  () => { const d = new TextDecoder(); return [[0xe2], [0x82, 0xac]].map(b => d.decode(new Uint8Array(b), { stream: true })); },
  () => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(255)),
  () => new TextDecoder("morse"),
  () => [btoa("é!"), atob(" 6S E= "), atob("YQ")],
  () => btoa("€"),
  () => atob("a"),
  () => structuredClone(cycle),
  () => { const e = structuredClone(new RangeError("r", { cause: 1 })); return [e instanceof RangeError, e.message, e.cause]; },
  () => { const a = Uint8Array.of(1, 2); return [structuredClone(a, { transfer: [a.buffer] }), a.length]; },
  () => structuredClone({ f() {} }),
  () => structuredClone(new WeakMap()),
  () => { let deep = []; for (let i = 0; i < 1e5; i++) deep = [deep]; return structuredClone(deep); },
  () => /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()),
  () => crypto.getRandomValues(new Uint32Array(8)).some(Boolean),
  () => crypto.getRandomValues(new Float32Array(1)),
  () => { const e = new DOMException("m", "AbortError"); return [String(e), e.code, e instanceof Error]; },
  () => {
    const target = new EventTarget(), heard = [], controller = new AbortController();
    target.addEventListener("a", e => heard.push(e.detail), { once: true });
    target.addEventListener("a", { handleEvent: e => e.preventDefault() }, { signal: controller.signal });
    const send = () => heard.push(target.dispatchEvent(new CustomEvent("a", { detail: 7, cancelable: true })));
    send(); controller.abort(); send();
    return heard;
  },
  () => {
    const controller = new AbortController(), any = AbortSignal.any([controller.signal]);
    any.onabort = e => console.log(e.type, e.target.reason);
    controller.abort("enough");
    return controller;
  },
  () => AbortSignal.abort().throwIfAborted(),
  () => new AbortSignal(),
);
const timed = AbortSignal.timeout(1), alive = setInterval(() => {}, 1000);
timed.addEventListener("abort", () => { console.log(timed.reason.name); clearInterval(alive); });
