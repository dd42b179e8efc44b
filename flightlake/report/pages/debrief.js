// The debrief's plots. The timeline, the engines and the track always show the same range of time.
"use strict";

const { series, engines, phases, maneuvers, unassessed, events, approaches, forecast } = data;
const WHOLE = [series.time_s[0], series.time_s.at(-1)];
const ENGINE_TONES = ["line", "outside", "within", "maneuver"];
const timeline = byId("timeline");
const [maneuverRows, eventRows, approachCards] = ["#maneuvers tr", "#events tr", ".approach"].map(all);
const alerts = events.filter((each) => each.tone === "alert");
let shown = WHOLE;
let picked = null;

/** A printout has the whole flight, whatever the screen is zoomed to. */
const drawnRange = () => (isPrinting() ? WHOLE : shown);

function forecastPanel(range) {
  const { time_s, actual, predicted } = forecast.horizons[byId("horizon").value];
  return panel(forecast, [
    line(time_s, actual, range, forecast),
    line(time_s, predicted, range, { ...forecast, title: "Forecast" }, { color: colour("outside"), width: 1 }),
  ]);
}

function timelineFigure(width) {
  const range = drawnRange();
  const panels = [
    lane(width, "Phase", phases, range, { light: true }),
    lane(width, "Maneuvers", maneuvers, range, { rows: 2 }),
    lane(width, "Events", [...unassessed, ...events], range, { rows: 4 }),
    ...Object.values(series.channels).map((channel) => channelPanel(series, channel, range)),
    ...(forecast ? [forecastPanel(range)] : []),
  ];
  const shapes = [...tint(maneuvers, "maneuver", 0.07), ...tint(alerts, "alert", 0.07)];
  return stack(width, panels, range, series.zero_s, { shapes, picked });
}

function enginesFigure(width) {
  const range = drawnRange();
  const panels = engines.panels.map((each) => {
    const traces = each.lines.map(({ title, engine, values }) =>
      line(engines.time_s, values, range, { ...each, title }, { color: colour(ENGINE_TONES[engine - 1]) }),
    );
    return panel(each, traces);
  });
  return stack(width, panels, range, series.zero_s, { shapes: tint(alerts, "alert", 0.07) });
}

function showRange([start, end], mark = null) {
  [shown, picked] = [[Math.max(start, WHOLE[0]), Math.min(end, WHOLE[1])], mark];
  draw(timeline, timelineFigure);
  if (engines) draw(byId("engines"), enginesFigure);
  if (series.track) {
    const stretches = [...maneuvers, ...alerts, ...(picked ? [picked] : [])];
    const marks = { events: picked ? [...events, picked] : events, picked };
    draw(byId("track"), (width) => trackFigure(width, series, drawnRange(), stretches, marks));
  }
  markCurrent(eventRows, events.indexOf(picked));
  markCurrent(approachCards, approaches.indexOf(picked));
  if (byId("stretch")) byId("stretch").hidden = true;
}

/** The view is kept in the URL, so that it can be linked to and survives the reload after a decision. */
function remember(view) {
  history.replaceState(null, "", `#${new URLSearchParams(view)}`);
}

function zoomTo([from, to]) {
  showRange([from, to]);
  remember({ from: from.toFixed(1), to: to.toFixed(1) });
}

function showMark(mark) {
  showRange(mark.close_up, mark);
  remember({ event: mark.key });
  timeline.scrollIntoView({ block: "nearest" });
}

/** Zoom to a stretch, and offer to label it or to search for similar ones. */
function chooseStretch(range) {
  zoomTo(range);
  const form = byId("stretch");
  if (!form) return;
  [form.elements.start_s.value, form.elements.end_s.value] = range.map((time) => time.toFixed(1));
  form.querySelector("b").textContent = range.map((time) => clock(time, series.zero_s)).join(" to ");
  form.hidden = false;
}

/** One channel over a maneuver, with its standard and its tolerance where it has them. */
function maneuverPanel({ start_s, close_up, standard, bands }, name) {
  let channel = name === "heading_deg" ? turnedSince(series, start_s, close_up) : series.channels[name];
  if (name === "roll_deg") {
    // Unsigned, as the standard is, so that the line does not jump when passing through inverted.
    channel = { ...channel, values: channel.values.map((each) => each && Math.abs(each)) };
  }
  const traces = [line(series.time_s, channel.values, close_up, channel, { width: 1.8 })];
  if (standard?.[name]) {
    const dotted = { color: colour("muted"), dash: "dot", width: 1.6 };
    traces.push(line(standard.time_s, standard[name], close_up, { ...channel, title: "Typical" }, dotted));
  }
  return panel(channel, traces, { bands: bands.filter((each) => each.channel === name), height: 66 });
}

function attentionLane({ time_s, weight }) {
  const bars = { type: "bar", x: time_s, y: weight, marker: { color: colour("attention") }, hoverinfo: "skip" };
  return { title: "Moments that identified it", traces: [bars], height: 20, range: bounds([0, ...weight]), isLane: true };
}

function showManeuver(n) {
  const maneuver = maneuvers[n];
  markCurrent(maneuverRows, n);
  all("article.maneuver").forEach((each, m) => (each.hidden = m !== n));
  const figure = (names) => (width) => {
    const top = maneuver.attention ? [attentionLane(maneuver.attention)] : [];
    const panels = names.filter((name) => name in series.channels).map((name) => maneuverPanel(maneuver, name));
    const shapes = tint([maneuver], "maneuver", 0.06);
    return stack(width, [...top, ...panels], maneuver.close_up, series.zero_s, { shapes });
  };
  draw(byId("shape"), figure(["pitch_deg", "roll_deg", "normal_g"]));
  draw(byId("held"), figure(["altitude_ft", "airspeed_kt", "ground_speed_kt", "heading_deg"]));
}

/** Restore the view that `remember` kept, and pick the maneuver nearest to its middle. */
function showViewFromUrl() {
  const view = new URLSearchParams(location.hash.slice(1));
  const mark = [...events, ...approaches].find((each) => each.key === view.get("event"));
  const [from, to] = ["from", "to"].map((name) => parseFloat(view.get(name)));
  showRange(mark?.close_up ?? (from < to ? [from, to] : WHOLE), mark ?? null);
  const offCentre = maneuvers.map((each) => Math.abs(each.start_s + each.end_s - from - to) || 0);
  if (maneuvers.length) showManeuver(offCentre.indexOf(Math.min(...offCentre)));
}

showViewFromUrl();
onDrag(timeline, chooseStretch);
if (engines) onDrag(byId("engines"), zoomTo);
byId("whole").addEventListener("click", () => zoomTo(WHOLE));
byId("zoom-out").addEventListener("click", () => zoomTo([2 * shown[0] - shown[1], 2 * shown[1] - shown[0]]));
byId("next-alert")?.addEventListener("click", () => showMark(alerts[(alerts.indexOf(picked) + 1) % alerts.length]));
byId("horizon")?.addEventListener("change", () => showRange(shown, picked));
onPick(maneuverRows, (n) => {
  showManeuver(n);
  zoomTo(maneuvers[n].close_up);
});
onPick(eventRows, (n) => showMark(events[n]));
onPick(approachCards, (n) => showMark(approaches[n]));
