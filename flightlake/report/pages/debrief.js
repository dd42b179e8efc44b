// The debrief's plots. The timeline and the track always show the same range of time.
"use strict";

const { series, phases, maneuvers, abnormal, unassessed, exceedances, around_events, forecast } = data;
const WHOLE = [series.time_s[0], series.time_s.at(-1)];
const timeline = byId("timeline");
const maneuverRows = [...document.querySelectorAll("#maneuvers tr")];
const alerts = abnormal.filter((each) => each.tone === "alert");
const eventRows = [...document.querySelectorAll("#events tr")];
let shown = WHOLE;
let lastEvent = -1;

function forecastPanel(range) {
  const { time_s, actual, predicted } = forecast.horizons[byId("horizon").value];
  return panel(forecast, [
    line(time_s, actual, range, forecast),
    line(time_s, predicted, range, { ...forecast, title: "Forecast" }, { color: colour("outside"), width: 1 }),
  ]);
}

function showRange([start, end]) {
  const range = (shown = [Math.max(start, WHOLE[0]), Math.min(end, WHOLE[1])]);
  const panels = [
    lane(timeline, "Phase", phases, range, { light: true }),
    lane(timeline, "Maneuver", maneuvers, range),
    lane(timeline, "Abnormal", [...unassessed, ...abnormal], range),
    lane(timeline, "Exceedance", exceedances, range, { rows: 3 }),
    ...Object.values(series.channels).map((channel) => channelPanel(series, channel, range)),
    ...(forecast ? [forecastPanel(range)] : []),
  ];
  const shapes = [...tint(maneuvers, "maneuver", 0.07), ...tint(alerts, "alert", 0.07)];
  drawStack(timeline, panels, range, { shapes, zoomable: true });
  if (series.track) drawTrack(byId("track"), series.track, range, [...maneuvers, ...alerts]);
}

function zoomOut() {
  const seconds = shown[1] - shown[0];
  showRange([shown[0] - seconds, shown[1] + seconds]);
}

function showEvent(n) {
  lastEvent = n;
  markCurrent(eventRows, n);
  showRange(around_events[n]);
  timeline.scrollIntoView({ block: "nearest" });
}

function showNextAlert() {
  const alerting = [...eventRows.keys()].filter((n) => eventRows[n].querySelector(".alert"));
  showEvent(alerting.find((n) => n > lastEvent) ?? alerting[0]);
}

/** One channel over a maneuver, with its standard and its tolerance where it has them. */
function maneuverPanel({ start_s, close_up, standard, bands }, name) {
  let channel = name === "heading_deg" ? turnedSince(series, start_s, close_up) : series.channels[name];
  if (name === "roll_deg") {
    // To either side, as the standard is, so that passing through inverted makes no jump.
    channel = { ...channel, values: channel.values.map((each) => each && Math.abs(each)) };
  }
  const traces = [line(series.time_s, channel.values, close_up, channel, { width: 1.8 })];
  if (standard?.[name]) {
    const dotted = { color: colour("muted"), dash: "dot", width: 1.6 };
    traces.push(line(standard.time_s, standard[name], close_up, { ...channel, title: "Standard" }, dotted));
  }
  return panel(channel, traces, bands.filter((each) => each.channel === name));
}

function attentionLane({ time_s, weight }) {
  const bars = { type: "bar", x: time_s, y: weight, marker: { color: colour("attention") }, hoverinfo: "skip" };
  return { title: "Weight", traces: [bars], bands: [], height: 0.35, range: bounds([0, ...weight]), isLane: true };
}

function showManeuver(n) {
  const maneuver = maneuvers[n];
  markCurrent(maneuverRows, n);
  document.querySelectorAll(".maneuver").forEach((each, m) => (each.hidden = m !== n));
  const draw = (id, top, names) => {
    const panels = names.filter((name) => name in series.channels).map((name) => maneuverPanel(maneuver, name));
    drawStack(byId(id), [...top, ...panels], maneuver.close_up, { shapes: tint([maneuver], "maneuver", 0.06) });
  };
  const top = maneuver.attention ? [attentionLane(maneuver.attention)] : [];
  draw("shape", top, ["pitch_deg", "roll_deg", "normal_g"]);
  draw("held", top, ["altitude_ft", "airspeed_kt", "ground_speed_kt", "heading_deg"]);
}

showRange(WHOLE);
if (maneuvers.length) showManeuver(0);

onDrag(timeline, showRange);
timeline.on("plotly_doubleclick", () => showRange(WHOLE));
byId("whole").addEventListener("click", () => showRange(WHOLE));
byId("zoom-out").addEventListener("click", zoomOut);
byId("next-alert")?.addEventListener("click", showNextAlert);
byId("horizon")?.addEventListener("change", () => showRange(shown));
onPick(maneuverRows, (n) => {
  showManeuver(n);
  showRange(maneuvers[n].close_up);
});
onPick(eventRows, showEvent);
