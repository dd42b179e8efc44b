// Deciding on candidates, from the keyboard or with the buttons.
"use strict";

const { candidates, earlier, names, rules } = data;
const isServed = !byId("save");
const store = isServed ? lakeStore(rules.other) : browserStore(data.lake, earlier);
const queue = all("#queue tr");
const nameField = byId("relabel");
// How to undo each decision made on this page, the latest last.
const undoStack = [];
let current = Math.max(candidates.findIndex((each) => !store.of(each)), 0);
// Ends that were dragged. They are not stored until they are confirmed.
let draggedEnds = null;
let actions = Promise.resolve();
let frame;

/** The current candidate, with any decision and dragged ends. A rejected one keeps its proposed name and ends. */
function currentLabel() {
  const decision = store.of(candidates[current]);
  return { ...(decision && decision.label !== rules.other ? decision : candidates[current].proposed), ...draggedEnds };
}

function outcome(n) {
  const [decision, { proposed }] = [store.of(candidates[n]), candidates[n]];
  if (!decision) return "";
  if (decision.label === rules.other) return "rejected";
  if (decision.label !== proposed.label) return "relabelled";
  return decision.start_s === proposed.start_s && decision.end_s === proposed.end_s ? "confirmed" : "trimmed";
}

// Checks for the labels that the lake would refuse.

/** Twice the longest common subsequence over the two lengths: 1 for equal names. */
function similarity(a, b) {
  let row = Array(b.length + 1).fill(0);
  for (const letter of a) {
    const above = row;
    row = [0];
    for (let n = 0; n < b.length; n++) row.push(letter === b[n] ? above[n] + 1 : Math.max(row[n], above[n + 1]));
  }
  return (2 * row.at(-1)) / (a.length + b.length);
}

function nameProblem(label) {
  if (Object.hasOwn(names, label) || label === rules.other) return null;
  if (!label) return "Type a name.";
  if (rules.not_maneuvers.includes(label)) return `“${label}” is a phase or a state, not a maneuver.`;
  const close = [...Object.keys(names), ...rules.not_maneuvers, rules.other].find(
    (known) => similarity(label, known) >= rules.misspelt && !label.startsWith(`${known}_`),
  );
  return close ? `“${label}” is very like “${close}”; use that, or a name less like it.` : null;
}

function spanProblem({ flight_id, start_s, end_s, label }) {
  const seconds = end_s - start_s;
  if (label !== rules.other && (seconds < rules.shortest_s || seconds > rules.longest_s)) {
    return `A maneuver lasts ${rules.shortest_s} to ${rules.longest_s} s.`;
  }
  const clash = store.others(candidates[current]).find((other) => {
    const shared = Math.min(end_s, other.end_s) - Math.max(start_s, other.start_s);
    const union = Math.max(end_s, other.end_s) - Math.min(start_s, other.start_s);
    return other.flight_id === flight_id && other.label !== label && shared / union > rules.same_stretch;
  });
  return clash ? `That stretch is already labelled “${clash.label}”.` : null;
}

// Actions.

/** One at a time and in order, since keys can come faster than the lake answers. */
function act(action) {
  actions = actions.then(action).catch((error) => show(current, error.message));
}

async function decide(decision, { advance = false } = {}) {
  const problem = nameProblem(decision.label) ?? spanProblem(decision);
  if (problem) throw new Error(problem);
  if (JSON.stringify(decision) !== JSON.stringify(store.of(candidates[current]))) {
    undoStack.push({ n: current, takeBack: await store.put(candidates[current], decision) });
  }
  moveTo(advance ? current + 1 : current);
}

function reject() {
  return decide({ ...candidates[current].proposed, label: rules.other }, { advance: true });
}

/** If the name field is open, the candidate takes the name typed there. */
function confirmCandidate() {
  const typed = nameField.value.toLowerCase().trim().split(/\s+/).join("_").replace(/^'(?=[=+\-@])/, "");
  const label = nameField.hidden ? currentLabel().label : typed;
  return label === rules.other ? reject() : decide({ ...currentLabel(), label }, { advance: true });
}

function endsAt(start, end) {
  const times = candidates[current].series.time_s;
  const inside = (time) => Math.round(100 * Math.min(Math.max(time, times[0]), times.at(-1))) / 100;
  return { start_s: inside(start), end_s: inside(end) };
}

function nudge(start_by, end_by) {
  if (outcome(current) === "rejected") throw new Error("It is rejected. Confirm it first to move its ends.");
  const row = currentLabel();
  return decide({ ...row, ...endsAt(row.start_s + start_by, row.end_s + end_by) });
}

async function undo() {
  const last = undoStack.at(-1);
  if (last) {
    await last.takeBack();
    undoStack.pop();
  } else if (!isServed && store.of(candidates[current])) {
    // It was decided before this page was opened.
    store.put(candidates[current], null);
  } else {
    throw new Error("Nothing to undo.");
  }
  moveTo(last?.n ?? current);
}

function forget() {
  if (!confirm("Forget every decision that this browser holds for this lake?")) return;
  store.forget();
  undoStack.length = 0;
  moveTo(current);
}

const ACTIONS = {
  c: confirmCandidate,
  x: reject,
  r: () => Object.assign(nameField, { hidden: false, value: "" }).focus(),
  q: (step) => nudge(-step, 0),
  w: (step) => nudge(step, 0),
  o: (step) => nudge(0, -step),
  p: (step) => nudge(0, step),
  u: undo,
  s: () => !isServed && store.rows().length && downloadLabels(store.rows()),
  escape: () => moveTo(current),
  arrowdown: () => moveTo(current + 1),
  arrowup: () => moveTo(current - 1),
};

function onKey(event) {
  const key = event.target === nameField ? { Enter: "c", Escape: "escape" }[event.key] : event.key.toLowerCase();
  if (!Object.hasOwn(ACTIONS, key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  // A held key would go on to decide candidates unseen.
  if (!(event.repeat && "cxu".includes(key))) act(() => ACTIONS[key](event.shiftKey ? 5 : 1));
}

// Drawing.

/** Anything typed or dragged, and not confirmed, is dropped. */
function moveTo(n) {
  draggedEnds = null;
  nameField.blur();
  nameField.hidden = true;
  show(Math.min(Math.max(n, 0), candidates.length - 1));
}

function progress(decided) {
  const elsewhere = isServed ? 0 : store.rows().length - decided;
  return `${decided} of ${candidates.length} decided${elsewhere ? `, and ${elsewhere} from other pages` : ""}`;
}

function show(n, problem = null) {
  current = n;
  const { about, confidence, near_miss, series } = candidates[current];
  const { label, start_s, end_s, flight_id } = currentLabel();
  const outcomes = candidates.map((_, each) => outcome(each));
  const sure = `Confidence ${Math.round(100 * confidence)}%.`;
  const ends = [start_s, end_s].map((time) => clock(time, series.zero_s)).join(" to ");
  const texts = {
    progress: progress(outcomes.filter(Boolean).length),
    name: words(label),
    span: `${ends}${series.zero_s === null ? "" : " UTC"}, ${Math.round(end_s - start_s)} s`,
    about,
    verdict: near_miss ? `${sure} Nearly found, but left out: ${near_miss}.` : sure,
    definition: Object.hasOwn(names, label) && names[label] ? `Definition: ${names[label]}.` : "",
    dragged: draggedEnds ? "Confirm keeps these ends, and Esc drops them." : "",
    problem: problem ?? (store.failed?.() ? "This browser cannot keep decisions. Save before you leave." : ""),
  };
  for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;
  queue.forEach((row, each) => {
    Object.assign(row.querySelector(".badge"), { className: `badge ${outcomes[each]}`, textContent: outcomes[each] });
  });
  markCurrent(queue, current);
  if (isServed) byId("about").href = `/flights/${encodeURIComponent(flight_id)}#from=${start_s - 30}&to=${end_s + 30}`;
  else byId("save").disabled = store.rows().length === 0;
  // Keys can come faster than plots, so only the last state is drawn.
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(drawCandidate);
}

function drawCandidate() {
  const { series, neighbours } = candidates[current];
  const range = [series.time_s[0], series.time_s.at(-1)];
  const own = { ...currentLabel(), tone: outcome(current) === "rejected" ? "alert" : "maneuver" };
  const stretches = [...neighbours.map((each) => ({ ...each, tone: "muted" })), own];
  const { vertical_speed_fpm, height_ft, ...channels } = series.channels;
  if (channels.heading_deg) channels.heading_deg = turnedSince(series, own.start_s, range);
  const plots = Object.values(channels).map((channel) => channelPanel(series, channel, range));
  draw(byId("signals"), (width) => {
    const panels = [lane(width, "Maneuvers", stretches, range, { rows: 2 }), ...plots];
    return stack(width, panels, range, series.zero_s, { shapes: tint([own], own.tone, 0.1) });
  });
  byId("track").hidden = !series.track;
  byId("no-track").hidden = Boolean(series.track);
  if (series.track) draw(byId("track"), (width) => trackFigure(width, series, range, [own]));
}

show(current);
onDrag(byId("signals"), (range) => {
  draggedEnds = endsAt(...range);
  show(current);
});
onPick(queue, (n) => act(() => moveTo(n)));
document.addEventListener("keydown", onKey);
addEventListener("storage", () => show(current));
byId("forget")?.addEventListener("click", () => act(forget));
for (const button of all("[data-key]")) {
  button.addEventListener("click", (event) => act(() => ACTIONS[button.dataset.key](event.shiftKey ? 5 : 1)));
}
