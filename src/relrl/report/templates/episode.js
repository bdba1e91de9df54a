// The data is laid out in episode_view.py. Its text reaches the page only as text nodes.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const steps = data.steps.map(([action, choices, frame, gained, lost, reward, returns]) => (
  { action, choices, frame, gained, lost, reward, returns }
));
const ways = data.ways.map(([part, lines, by, text]) => ({ part, lines, by, text }));
const frames = data.frames.map(([call, way, caller, first]) => ({ call, way, caller, first }));
const lines = [...document.querySelectorAll(".rules, .tree ol")].map((list) => [...list.querySelectorAll(".line")]);
const towers = data.towers && new Towers($("towers"), data.towers);
const holds = new Uint8Array(data.facts.length);
const factsOf = data.changing.map(() => []);
const FACTS_SHOWN = 36, GOALS_SHOWN = 10, CALLS_SHOWN = 8, CALLS_IN_TIMELINE = 4;
let taken = 0, timer = 0, showFixed = false;

const number = (count) => count.toLocaleString("en");
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const lineOf = (way) => lines[ways[way].part][ways[way].lines.at(-1)];
const hueOf = (way) => lineOf(way)?.className.match(/hue-\d/)?.[0] ?? "";

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children.flat().filter(Boolean));
  return element;
}
const code = (text, className = "") => make("code", className, text);
const aside = (text) => make("span", "meaning", text);

function stackOf(step) {
  const stack = [];
  for (let frame = step.frame; frame >= 0; frame = frames[frame].caller) stack.push(frames[frame]);
  return stack.reverse();
}

function fold(className, open, summary, content) {
  return Object.assign(make("details", className, make("summary", "", summary), content), { open });
}

function reasonList(reasons, open = false) {
  return make("ul", "reasons", reasons.map((id) => {
    const [text, note, because] = data.reasons[id];
    const label = [code(text), note && aside(note)];
    return make("li", "", because.length ? fold("", open, label, reasonList(because)) : label);
  }));
}

function missView(id, open) {
  const [by, text, lacked, inPrecondition, reasons] = data.misses[id];
  const label = lacked
    ? [`${capital(by)} lacks `, code(lacked), inPrecondition && ", for the action to be legal"]
    : [code(by), " is turned down"];
  return fold("miss", open, label, [make("p", "", code(text)), reasonList(reasons, true)]);
}

function choiceView([way, bindings, action], details, isCall) {
  const [reasons, legality, passedOver] = details ?? [[], [], []];
  const rule = lineOf(way)?.closest(".rules") && lineOf(way).querySelector("code");
  return make("div", `choice ${hueOf(way)}`,
    make("h3", "", isCall ? [`${capital(ways[way].by)} calls `, code(action)] : `By ${ways[way].by}`),
    make("p", "", rule ? rule.cloneNode(true) : code(ways[way].text)),
    make("p", "chips", bindings.map((binding) => code(binding))),
    reasonList(reasons, true),
    reasonList(legality),
    passedOver.map((miss) => missView(miss, false)),
  );
}

function callView({ call, way, first }) {
  const button = make("button", hueOf(way), code(call));
  return Object.assign(button, { title: `Go to step ${number(first)}, where it begins`, onclick: () => jump(first - 1) });
}

function stackView(calls) {
  const shown = calls.slice(-CALLS_SHOWN).flatMap((call) => [call, "›"]).slice(0, -1);
  const hidden = calls.length > CALLS_SHOWN && aside(`${number(calls.length - CALLS_SHOWN)} more calls ›`);
  return calls.length > 0 && make("p", "stack", aside("In"), hidden, shown);
}

function chips(items, view, heading) {
  const most = heading ? GOALS_SHOWN : FACTS_SHOWN, more = items.length - most;
  const rest = more > 0 && aside(`and ${number(more)} more`);
  return make("div", "chips", heading && make("h3", "", heading), items.slice(0, most).map(view), rest);
}

function stepView(step) {
  const details = data.details[taken + 1];
  const changes = [...step.gained.map((id) => ["+", id, "good"]), ...step.lost.map((id) => ["−", id, "bad"])];
  const inLoop = data.loop && data.loop <= taken + 1;
  return [
    step.returns.length > 0 && make("p", "meaning", step.returns.slice(-CALLS_SHOWN).join(" ")),
    stackView(stackOf(step).map(callView)),
    make("h2", "", code(step.action), inLoop && make("span", "status bad", "in the loop")),
    chips(changes, ([sign, id, tone]) => code(`${sign} ${data.facts[id][0]}`, tone)),
    step.reward !== -1 && make("p", "meaning", `Reward ${+step.reward.toPrecision(6)}`),
    step.choices.map((choice, place) => choiceView(choice, details?.[place], place < step.choices.length - 1)),
    !step.choices.length && make("p", "meaning", "Drawn at random from the legal actions."),
    !details && step.choices.length > 0
      && make("p", "meaning", "For the facts behind this step, make the page with ", code("--steps all")),
  ];
}

function endView() {
  const { stuck } = data, remarks = document.querySelector(".masthead > .remarks")?.textContent;
  return [
    stuck && stackView(stuck.stack.map((call) => code(call))),
    make("h2", "", stuck ? "There is no action" : capital(document.querySelector(".status").textContent)),
    remarks && make("p", "meaning", remarks),
    stuck?.choices.map(([choice, details]) => choiceView(choice, details, true)),
    stuck?.misses.map((miss) => missView(miss, true)),
  ];
}

function goalView(matches) {
  const missing = data.goal.filter(([id, truth]) => Boolean(holds[id]) !== truth);
  const tally = `Goal: ${number(data.goal.length - missing.length)} of ${number(data.goal.length)} hold`;
  const lack = ([id, truth]) => code((truth ? "" : "not ") + data.facts[id][0], "bad");
  return data.goal.length + data.query.length > 0 && make("div", "goal",
    data.goal.length > 0 && chips(missing.filter(([id]) => matches(id)), lack, tally + (missing.length ? ". Missing:" : "")),
    data.query.length > 0 && chips(data.query, (text) => code(text), data.goal.length ? "And:" : "Goal:"),
  );
}

/** The facts of each predicate. Those that the last step added are green, and those that this one deletes are struck. */
function showFacts() {
  const wanted = $("filter").value.toLowerCase(), matches = (id) => !wanted || data.facts[id][0].toLowerCase().includes(wanted);
  const fresh = new Set(steps[taken - 1]?.gained), leaving = new Set(steps[taken]?.lost);
  const view = (id) => code(data.facts[id][0], `${fresh.has(id) ? "good" : ""} ${leaving.has(id) ? "leaving" : ""}`);
  const group = (all) => {
    const ids = all.filter((id) => holds[id] && matches(id)), isNews = (id) => fresh.has(id) || leaving.has(id);
    return ids.length && chips(ids.length > FACTS_SHOWN ? [...ids.filter(isNews), ...ids.filter((id) => !isNews(id))] : ids, view);
  };
  const groups = (changing) => factsOf.filter((_, predicate) => data.changing[predicate] === changing).map(group).filter(Boolean);
  const fixed = groups(false);
  const rest = fixed.length > 0 && fold("", showFixed || wanted !== "", "Facts that never change", [
    ...fixed, data.factsLeftOut > 0 && aside(`${number(data.factsLeftOut)} more are left out.`),
  ]);
  if (rest) rest.firstChild.onclick = () => { showFixed = !rest.open; };
  $("facts").replaceChildren(make("div", "", goalView(matches), groups(true), rest));
}

function highlight(step) {
  for (const line of document.querySelectorAll(".line.calling, .line[aria-current]")) {
    line.classList.remove("calling");
    line.removeAttribute("aria-current");
  }
  if (!step?.choices.length) return;
  const way = step.choices.at(-1)[0], linesOf = (id) => ways[id].lines.map((line) => lines[ways[id].part][line]);
  for (const line of stackOf(step).flatMap((frame) => linesOf(frame.way))) line.classList.add("calling");
  for (const line of linesOf(way)) line.setAttribute("aria-current", "step");
  reveal(lineOf(way).querySelector("code"));
}

/** Only the policy's own boxes scroll to a line. The page stays where the reader put it. */
function reveal(element) {
  const inner = element.getBoundingClientRect(), outer = $("policy").getBoundingClientRect(), tree = element.closest(".tree");
  const top = outer.top + element.closest(".part").querySelector("header").offsetHeight;
  if (inner.top < top || inner.bottom > outer.bottom) $("policy").scrollTop += inner.top - (top + outer.bottom) / 2;
  if (tree && (inner.left < outer.left || inner.right > outer.right)) tree.scrollLeft += inner.left - outer.left - outer.width / 2;
}

function cellsOf(step) {
  const calls = stackOf(step).slice(0, CALLS_IN_TIMELINE).map((frame) => ({ id: frame, hue: hueOf(frame.way), label: frame.call }));
  return [...calls, { id: step, hue: step.choices.length ? hueOf(step.choices.at(-1)[0]) : "" }];
}

/** Show the state after so many steps, and the step that is taken in it. */
function go(target) {
  target = Math.max(0, Math.min(steps.length, target));
  while (taken !== target) {
    const forward = taken < target, index = forward ? taken++ : --taken;
    for (const id of steps[index].gained) holds[id] = forward;
    for (const id of steps[index].lost) holds[id] = !forward;
    towers?.apply(index, forward);
  }
  const step = steps[taken], position = step ? `Step ${number(taken + 1)} of ${number(steps.length)}` : "The end";
  $("slider").value = taken;
  $("slider").setAttribute("aria-valuetext", step ? `${position}: ${step.action}` : position);
  $("position").textContent = position;
  $("why").replaceChildren(...(step ? stepView(step) : endView()).flat().filter(Boolean));
  towers?.draw(taken);
  highlight(step);
  showFacts();
}

function play(on) {
  clearInterval(timer);
  if (on && taken === steps.length) go(0);
  const stride = Math.ceil(steps.length / 600);
  timer = on ? setInterval(() => (taken < steps.length ? go(taken + stride) : play(false)), steps.length > 60 ? 100 : 700) : 0;
  $("play").setAttribute("aria-pressed", on);
  $("play").querySelector("path").setAttribute("d", on ? "M5 3.5v9M11 3.5v9" : "M5 3v10l8-5z");
}

function jump(target) {
  play(false);
  go(target);
}

function nextUse(line) {
  const uses = (step) => step.choices.some(([way]) => lineOf(way) === line);
  const later = steps.findIndex((step, index) => index > taken && uses(step));
  jump(later < 0 ? steps.findIndex(uses) : later);
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.closest("#filter, .tree")) return;
  const stride = event.shiftKey ? 10 : 1;
  const target = { ArrowLeft: taken - stride, ArrowRight: taken + stride, Home: 0, End: steps.length }[event.key];
  if (target !== undefined) jump(target);
  else if (event.key.toLowerCase() === "p") play(!timer);
  else return;
  event.preventDefault();
}

function followLink() {
  const step = location.hash.match(/^#step-(\d+)$/)?.[1];
  jump(step ? step - 1 : data.loop ? data.loop - 1 : data.stuck ? steps.length : 0);
}

function redraw() {
  drawTimeline($("timeline"), steps, cellsOf, data.loop);
  towers?.draw(taken);
}

data.facts.forEach(([, predicate], id) => factsOf[predicate].push(id));
const byText = new Intl.Collator("en", { numeric: true }).compare;
for (const ids of factsOf) ids.sort((one, other) => byText(data.facts[one][0], data.facts[other][0]));
for (const id of data.start) holds[id] = 1;
// Where nothing is drawn, the facts are the picture.
if (towers) $("stage").hidden = false;
else $("stage").after($("state"));
$("position").style.minWidth = `${2 * number(steps.length).length + 8}ch`;
$("slider").oninput = () => jump(Number($("slider").value));
$("back").onclick = () => jump(taken - 1);
$("forward").onclick = () => jump(taken + 1);
$("play").onclick = () => play(!timer);
$("filter").oninput = showFacts;
for (const button of document.querySelectorAll("button.fired")) button.onclick = () => nextUse(button.closest(".line"));
addEventListener("keydown", onKey);
addEventListener("hashchange", followLink);
new ResizeObserver(redraw).observe($("timeline"));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
followLink();
