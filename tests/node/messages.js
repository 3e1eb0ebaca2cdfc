// Headers, FormData, Request and Response, which need no network.
const check = require("./check.cjs");

const URL_TEXT = "http://example.test/a?b";
const post = (body, options) => new Request(URL_TEXT, { method: "post", body, ...options });
const typeOf = (message) => message.headers.get("content-type");

check({
  "headers are sorted and joined": () => [...new Headers([["B", " 1 "], ["a", "2"], ["b", "3"], ["Set-Cookie", "x"], ["set-cookie", "y"]])],
  "headers change": () => {
    const headers = new Headers({ a: "1", b: "2" });
    headers.append("A", "3");
    headers.set("b", "4");
    headers.delete("c");
    return [headers.get("a"), headers.get("c"), headers.has("B"), headers.getSetCookie(), [...headers.values()]];
  },
  "a bad name": () => new Headers({ "a b": "" }),
  "a bad value": () => new Headers().set("a", "b\nc"),
  "types of bodies": () => ["", new URLSearchParams("a=1"), new Blob([], { type: "a/b" }), new Uint8Array(1), null].map((body) => typeOf(post(body))),
  "reading twice": async () => {
    const response = Response.json({ a: 1 }, { status: 201 });
    const copy = response.clone();
    const results = [response.bodyUsed, await response.json(), response.bodyUsed, await copy.bytes(), copy.status, typeOf(copy)];
    return [...results, await response.text().catch((error) => error.name)];
  },
  "a stream for a body": () => post(ReadableStream.from([Buffer.from("é")]), { duplex: "half" }).text(),
  "a stream needs duplex": () => post(new ReadableStream()),
  "a request from another": async () => {
    const first = post("x", { headers: { a: "1" }, redirect: "manual" });
    const second = new Request(first, { method: "PUT" });
    return [second.method, second.url, second.redirect, second.headers.get("a"), await second.text(), first.bodyUsed];
  },
  "a signal is followed": () => new Request(URL_TEXT, { signal: AbortSignal.abort("why") }).signal.reason,
  "GET has no body": () => new Request(URL_TEXT, { body: "" }),
  "a relative URL": () => new Request("/a").url,
  "a form goes there and back": async () => {
    const form = new FormData();
    form.append('a"', "é\n");
    form.append("b", new Blob([new Uint8Array([255, 13, 10])], { type: "a/b" }), "c.bin");
    const back = await new Response(form).formData();
    const file = back.get("b");
    return [back.getAll('a"'), file.name, file.type, await file.bytes()];
  },
  "a form from a query": async () => [...(await post(new URLSearchParams("a=1&a=%C3%A9")).formData())],
  "a bad status": () => new Response("", { status: 99 }),
  "a status without a body": () => new Response("", { status: 204 }),
  "an error": () => [Response.error().type, Response.error().status, Response.error().ok],
  "a redirection is fixed": () => Response.redirect(URL_TEXT, 301).headers.set("a", "b"),
});
