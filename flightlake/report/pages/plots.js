// Every plot is drawn by `draw`, which draws it again for another width and for printing.
"use strict";

const FONT = { family: getComputedStyle(document.body).fontFamily, size: 11, color: colour("muted") };
const figures = new Map();

function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** Plotly reads tags in its text, and a name from a user's file must stay text. */
function plain(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function isPrinting() {
  return document.documentElement.classList.contains("printing");
}

/** `figure` takes the width in pixels, and returns { traces, layout }; the layout has a height. */
function draw(element, figure) {
  figures.set(element, figure);
  const width = element.clientWidth;
  const { traces, layout } = figure(width);
  element.style.height = `${layout.height}px`;
  const shared = {
    width,
    font: FONT,
    plot_bgcolor: "transparent",
    showlegend: false,
    dragmode: false,
    hoverlabel: { bgcolor: "white", bordercolor: colour("rule"), font: { ...FONT, color: colour("ink") } },
  };
  const config = { displayModeBar: false, showTips: false, doubleClick: false, scrollZoom: false };
  Plotly.react(element, traces, { ...shared, ...layout }, config);
}

function redraw({ always = false } = {}) {
  for (const [element, figure] of figures) {
    if (element.clientWidth && (always || element.clientWidth !== element.layout.width)) draw(element, figure);
  }
}

addEventListener("resize", () => redraw());
// No script runs once the browser has laid out the printout, so redraw at A4's width beforehand.
for (const name of ["beforeprint", "afterprint"]) {
  addEventListener(name, () => {
    document.documentElement.classList.toggle("printing", name === "beforeprint");
    redraw({ always: true });
  });
}

/** The indexes to slice by for a [start, end] range, with one more instant on each side. */
function within(times, [start, end]) {
  const last = times.findIndex((time) => time > end);
  return [Math.max(times.findLastIndex((time) => time < start), 0), last < 0 ? times.length : last + 1];
}

function bounds(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return low <= high ? [low, high] : [0, 0];
}

function axis(settings) {
  return { gridcolor: colour("rule"), zerolinecolor: colour("rule"), fixedrange: true, ...settings };
}

/** A label on a white background, anchored away from the nearer edge so that it stays inside the plot. */
function callout(text, x, [low, high]) {
  const xanchor = ["left", "center", "right"][Math.min(Math.max(Math.floor((3 * (x - low)) / (high - low)), 0), 2)];
  return { text, x, xanchor, showarrow: false, bgcolor: "white", bordercolor: colour("ink"), font: { color: colour("ink") } };
}
