// Runs at the end of a page from `--explain`, and works it as its reader would.
try {
  const find = (selector) => document.querySelector(selector);
  const text = (selector) => find(selector).textContent;
  const view = () => ["main", "#events", "#position"].map((part) => find(part).innerHTML).join();
  const press = (key, shiftKey) => document.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey }));
  const check = (isTrue, claim) => {
    if (!isTrue) throw new Error(`untrue at ${text("#position")}: ${claim}`);
  };

  const views = [view()];
  const marked = new Set();
  let arrows = 0;
  check(text("#output") === "" && find("#back").disabled, "it opens at the start");
  while (!find("#forward").disabled) {
    find("#forward").click();
    check(!find("img") && !window.isHacked, "the script's text stays text");
    views.push(view());
    marked.add(text("#source mark"));
    arrows = Math.max(arrows, document.querySelectorAll("#objects path").length);
  }
  check(text("#output").startsWith("<\/script><script>"), "the output is there at the end");
  check(marked.has("console.log"), "marks allow for wide characters");
  check(arrows >= 2, "an instance leads to its prototypes");

  for (const earlier of views.toReversed()) {
    check(view() === earlier, "going back shows what going forward did");
    press("ArrowLeft");
  }

  find("#slider").value = 7;
  find("#slider").dispatchEvent(new Event("input"));
  check(view() === views[7], "the slider goes to a step");
  press("ArrowRight");
  check(view() === views[8], "a key steps forward");
  press("Home");
  while (!find("#over").disabled) {
    check(text("#function-name") === "<script>", "stepping over stays out of calls");
    press("ArrowRight", true);
  }
  check(view() === views.at(-1), "stepping over reaches the end");
  document.body.dataset.verdict = "passed";
} catch (error) {
  document.body.dataset.verdict = error.message;
}
