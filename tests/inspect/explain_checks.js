// Runs in a page from `--explain`, and works it as its reader would.

const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];
const textOf = (selector) => find(selector).textContent;
const press = (key, shiftKey) => document.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey }));

function check(isTrue, claim) {
  if (!isTrue) throw new Error(`untrue at ${textOf("#position")}, ${innerWidth} px wide: ${claim}`);
}

function stepUntil(isThere) {
  while (!isThere()) {
    check(!find("#forward").disabled, `some step has ${isThere}`);
    find("#forward").click();
  }
}

function checkStepping() {
  const view = () => ["main", "#events", "#position"].map((part) => find(part).innerHTML).join();
  const views = [view()];
  const marked = new Set();
  let arrows = 0;
  check(textOf("#output") === "" && find("#back").disabled, "it opens at the start");
  while (!find("#forward").disabled) {
    find("#forward").click();
    check(!find("img") && !window.isHacked, "the script's text stays text");
    views.push(view());
    marked.add(textOf("#source mark"));
    arrows = Math.max(arrows, findAll("#objects path").length);
  }
  check(textOf("#output").startsWith("</script><script>"), "the output is there at the end");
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
  check(location.hash === "#9", "the address follows the step");
  press("Home");
  while (!find("#over").disabled) {
    check(textOf("#function-name") === "<script>", "stepping over stays out of calls");
    press("ArrowRight", true);
  }
  check(view() === views.at(-1), "stepping over reaches the end");
}

function checkLesson() {
  const frames = () => findAll("#frames .frame > b").map((title) => title.textContent);
  press("Home");
  findAll("#source .row")[4].click();
  check(textOf("#source-name").endsWith(":5"), "a click runs to a line");
  check(textOf("#source .row:nth-child(5) > .faint").trim() === "5", "lines have numbers");

  stepUntil(() => textOf("#events").includes("⇢ method"));
  check(findAll("#objects .passed").length === 2 && findAll("#objects .walked").length === 2, "the walk is drawn");
  check(textOf("#objects .holder").startsWith("B.prototype"), "the walk ends where the method is");

  const enterA = () => stepUntil(() => frames()[0] === "A.method");
  enterA();
  check(frames()[1] === "B.method", "frames name their class");
  findAll("#assembly .row").find((row) => row.textContent.includes("RETURN")).click();
  check(textOf("#events") === "← return 3", "a click runs to an instruction");
  find("#out").click();
  check(frames()[0] === "B.method", "stepping out returns to the caller");
  press("Home");
  enterA();
  findAll("#frames .frame > b")[2].click();
  check(frames()[0] === "<script>", "a click runs to a frame");
  press("End");
  check(textOf("#output") === "true 7\n", "the output has no colour codes");
}

function checkFit() {
  const isInSight = (part) => {
    const { top, bottom, left, right } = part.getBoundingClientRect();
    return top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
  };
  for (press("Home"); !find("#forward").disabled; find("#forward").click()) {
    const events = find("#events");
    scrollTo(0, document.body.scrollHeight);
    check(events.scrollWidth <= events.clientWidth && events.scrollHeight <= events.clientHeight, "events fit");
    check([events, ...findAll("button")].every(isInSight), "the controls stay in reach");
    check(document.documentElement.scrollWidth <= innerWidth, "the page does not scroll sideways");
  }
}
