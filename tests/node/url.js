const show = require("./show.cjs");
const { fileURLToPath, pathToFileURL, domainToASCII } = require("node:url");
const url = new URL("https://ann:pw@EXAMPLE.com:8080/a/../b c?x=1&y=é#top");
const params = new URLSearchParams("?b=2&a=1&b=3+4");
show(
  () => url,
  () => new URL("../c?d", "http://host/a/b/").href,
  () => new URL("nope"),
  () => [URL.canParse("a:b"), URL.parse("/a"), JSON.stringify(new URL("http://münchen.de:80"))],
  () => { url.searchParams.append("z", "a b&c"); return url.search; },
  () => { url.search = "q=7"; return [...url.searchParams]; },
  () => { url.port = "443"; url.pathname = "p?"; url.hash = ""; url.port = "x"; return `${url}`; },
  () => { url.searchParams.delete("q"); return url.href; },
  () => [params.get("b"), params.getAll("b"), params.get("c"), params.has("b", "9"), params.size],
  () => { params.sort(); params.set("b", 5); return params; },
  () => [String(new URLSearchParams({ a: [1, 2] })), [...new URLSearchParams(params).keys()]],
  () => new URLSearchParams([["a"]]),
  () => params.append("a"),
  () => [pathToFileURL("/a b/#c").href, fileURLToPath("file:///a%20b"), domainToASCII("é.fr")],
  () => fileURLToPath("http://a/b"),
);
