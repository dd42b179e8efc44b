// Plots one above another on one time axis. A panel is { title, traces, height, range }, with
// `bands` to shade and `limits` to draw as lines. A lane is a panel with no scale.
"use strict";

const MARGIN = { l: 48, r: 26, t: 0, b: 36 };
const TITLE_PX = 19;

/** A line through the visible part of a series, broken where an angle wraps round. */
function line(times, values, range, { title, unit, decimals }, style = {}) {
  const [x, y] = [[], []];
  const [first, last] = within(times, range);
  for (let n = first; n < last; n++) {
    if (unit === "°" && Math.abs(values[n] - (y.at(-1) ?? values[n])) > 180) {
      x.push(times[n]);
      y.push(null);
    }
    x.push(times[n]);
    y.push(values[n]);
  }
  return {
    x,
    y,
    mode: "lines",
    line: { color: colour("line"), width: 1.4, ...style },
    meta: [plain(title), plain(unit === "°" ? unit : ` ${unit}`)],
    hovertemplate: `%{meta[0]} %{y:,.${decimals}f}%{meta[1]}<extra></extra>`,
  };
}

/** A panel scaled to its lines, its { span, range } `bands` and its { value, label } `limits`. */
function panel({ title, unit, least_span }, traces, { bands = [], limits = [], height = 52 } = {}) {
  const extents = [...bands.flatMap((band) => band.range), ...limits.map((limit) => limit.value)];
  const [low, high] = bounds([...traces.flatMap((trace) => trace.y), ...extents]);
  const half = Math.max(high - low, least_span) * 0.58;
  const middle = (low + high) / 2;
  if (traces.every((trace) => trace.y.every((value) => value === null))) {
    return { title: `${title}: not known here`, traces, height: 4, range: [0, 1], isLane: true };
  }
  const titled = unit ? `${title}, ${unit === "°" ? "degrees" : unit}` : title;
  return { title: titled, traces, bands, limits, height, range: [middle - half, middle + half] };
}

function channelPanel(series, channel, range, options) {
  return panel(channel, [line(series.time_s, channel.values, range, channel)], options);
}

/** Heading as the angle turned since an instant, over a range, so that passing north makes no jump. */
function turnedSince({ time_s, channels: { heading_deg } }, start_s, range) {
  const values = time_s.map(() => null);
  const [first, last] = within(time_s, range);
  let previous, atStart;
  for (let n = first; n < last; n++) {
    const heading = heading_deg.values[n];
    if (heading === null) continue;
    values[n] = previous = heading - 360 * Math.round((heading - (previous ?? heading)) / 360);
    if (time_s[n] >= start_s) atStart ??= values[n];
  }
  const turned = values.map((each) => (each === null ? null : each - (atStart ?? previous)));
  return { ...heading_deg, title: "Turned", values: turned };
}

/** A strip of { start_s, end_s, label, tone, symbol }. Overlapping ones take further `rows`. */
function lane(width, title, stretches, range, { light = false, rows = 1 } = {}) {
  const shown = stretches
    .filter((each) => each.end_s >= range[0] && each.start_s <= range[1])
    .map((each) => ({ ...each, from: Math.max(each.start_s, range[0]), to: Math.min(each.end_s, range[1]) }));
  const rowEnds = Array(rows).fill(-Infinity);
  for (const each of shown) {
    const free = rowEnds.findIndex((end) => end <= each.from);
    each.row = free < 0 ? rowEnds.indexOf(Math.min(...rowEnds)) : free;
    rowEnds[each.row] = Math.max(rowEnds[each.row], each.to);
  }
  const used = Math.max(0, ...shown.map((each) => each.row)) + 1;
  const tones = shown.map((each) => colour(each.tone));
  const pixels = (width - MARGIN.l - MARGIN.r) / (range[1] - range[0]);
  const fits = (each) => (each.to - each.from) * pixels > 6 * each.label.length + 8;
  const bars = {
    type: "bar",
    orientation: "h",
    base: shown.map((each) => each.from),
    x: shown.map((each) => each.to - each.from),
    y: shown.map((each) => each.row),
    width: used > 1 ? 0.88 : 1,
    // The outline keeps a moment visible on a plot of hours.
    marker: { color: tones, line: { color: tones, width: light ? 0 : 1 } },
    text: shown.map((each) => (fits(each) ? plain(words(each.label)) : "")),
    textposition: "inside",
    insidetextanchor: "middle",
    textangle: 0,
    constraintext: "none",
    textfont: { size: 10, color: light ? colour("ink") : "white" },
    hoverinfo: "skip",
  };
  const marked = shown.filter((each) => each.symbol);
  const marks = { ...markers(marked), x: marked.map((each) => each.from), y: marked.map((each) => each.row) };
  return { title, traces: [bars, marks], height: 16 * used, range: [used - 0.5, -0.5], isLane: true };
}

/** A trace of events' symbols, which still needs their places. */
function markers(events) {
  const color = events.map((each) => colour(each.tone));
  return {
    mode: "markers",
    marker: { color, symbol: events.map((each) => each.symbol), size: 10, line: { color: "white", width: 1 } },
    text: events.map((each) => plain(words(each.label))),
    hovertemplate: "%{text}<extra></extra>",
    cliponaxis: false,
  };
}

/** A tint down the whole stack behind some stretches, as one shape however many they are. */
function tint(stretches, tone, opacity) {
  const path = stretches.map((each) => `M${each.start_s},0H${each.end_s}V1H${each.start_s}Z`).join("");
  const shape = { type: "path", path, yref: "paper", layer: "below", line: { width: 0 } };
  return path ? [{ ...shape, fillcolor: colour(tone), opacity }] : [];
}

function timeAxis([start, end], zero_s, width) {
  const steps = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
  const step = steps.find((each) => (end - start) / each <= width / 95) ?? steps.at(-1);
  const [tickvals, offset] = [[], zero_s ?? 0];
  // A maneuver's margin can reach back past the start of the recording, where there is no time to show.
  const first = Math.ceil((Math.max(start, 0) + offset) / step) * step - offset;
  for (let time = first; time <= end; time += step) tickvals.push(time);
  return axis({
    tickvals,
    ticktext: tickvals.map((time) => clock(time, zero_s)),
    title: { text: zero_s === null ? "Time into the recording" : "UTC", font: { size: 10 }, standoff: 4 },
    type: "linear",
    range: [start, end],
    anchor: "free",
    position: 0,
    zeroline: false,
    unifiedhovertitle: { text: " " },
    spikethickness: -2,
    spikedash: "solid",
    spikecolor: colour("faint"),
  });
}

/** An invisible trace that puts the clock at the top of the hover box. */
function clockTrace(times, zero_s) {
  const text = times.map((time) => clock(time, zero_s));
  const hovertemplate = "<b>%{text}</b> (%{x:,.1f} s)<extra></extra>";
  return { x: times, y: times.map(() => 0), text, mode: "none", hovertemplate };
}

/** The figure for `draw`. `picked` is an event to mark with a vertical line, with its `caption`. */
function stack(width, panels, range, zero_s, { shapes = [], picked = null } = {}) {
  const total = panels.reduce((sum, each) => sum + TITLE_PX + each.height, 0);
  const margin = { ...MARGIN, t: picked ? 36 : 0 };
  const layout = {
    height: total + margin.t + margin.b,
    margin,
    barmode: "overlay",
    hovermode: "x unified",
    hoversubplots: "axis",
    shapes: [],
    annotations: [],
    xaxis: timeAxis(range, zero_s, width),
  };
  const traces = [clockTrace(panels.find((each) => !each.isLane)?.traces[0].x ?? [], zero_s)];
  const text = { xref: "paper", x: 0, xanchor: "left", yanchor: "bottom", showarrow: false };
  const unlined = { type: "rect", layer: "below", line: { width: 0 } };
  let bottom = 1;
  panels.forEach(({ title, bands = [], limits = [], ...each }, n) => {
    const [suffix, top] = [n ? n + 1 : "", bottom - TITLE_PX / total];
    const yref = `y${suffix}`;
    bottom = Math.max(top - each.height / total, 0);
    const scale = { domain: [bottom, top], range: each.range, visible: !each.isLane, nticks: 4, tickformat: ",~r" };
    layout[`yaxis${suffix}`] = axis(scale);
    layout.annotations.push({ ...text, text: plain(title), yref: "paper", y: top, font: { color: colour("ink") } });
    layout.shapes.push({ ...unlined, xref: "paper", yref: "paper", x0: 0, x1: 1, y0: bottom, y1: top, fillcolor: colour("panel") });
    for (const { span: [x0, x1], range: [y0, y1] } of bands) {
      layout.shapes.push({ ...unlined, x0, x1, yref, y0, y1, fillcolor: colour("within"), opacity: 0.14 });
    }
    for (const { value, label } of limits) {
      const dashed = { color: colour("alert"), width: 1.2, dash: "dash" };
      layout.shapes.push({ type: "line", xref: "paper", x0: 0, x1: 1, yref, y0: value, y1: value, line: dashed });
      const yanchor = value > (each.range[0] + each.range[1]) / 2 ? "top" : "bottom";
      layout.annotations.push({ ...text, text: plain(label), yref, y: value, yanchor, bgcolor: "#fffc", font: { color: colour("alert") } });
    }
    traces.push(...each.traces.map((trace) => ({ ...trace, yaxis: yref })));
  });
  layout.shapes.push(...shapes);
  if (picked) {
    const { start_s: x, tone, caption } = picked;
    const ruled = { type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line: { color: colour(tone), width: 2 } };
    layout.shapes.push(...tint([picked], tone, 0.12), ruled);
    layout.annotations.push({ ...callout(caption.map(plain).join("<br>"), x, range), yref: "paper", y: 1, yanchor: "bottom" });
  }
  return { traces, layout };
}

/** Call back with the range of time that is dragged across a stack's plots. The axes do not drag. */
function onDrag(element, dragged) {
  element.classList.add("draggable");
  element.addEventListener("pointerdown", (down) => {
    const box = element.getBoundingClientRect();
    const [left, right] = [box.left + MARGIN.l, box.right - MARGIN.r];
    if (down.button || down.clientX < left || down.clientX > right || down.clientY > box.bottom - MARGIN.b) return;
    const ends = (event) => [down.clientX, Math.min(Math.max(event.clientX, left), right)].sort((a, b) => a - b);
    const shade = element.appendChild(Object.assign(document.createElement("div"), { className: "dragged" }));
    const listening = new AbortController();
    const on = (name, listener) => addEventListener(name, listener, { signal: listening.signal });
    const stop = () => (listening.abort(), shade.remove());
    on("pointermove", (event) => {
      const [from, to] = ends(event);
      Object.assign(shade.style, { left: `${from - box.left}px`, width: `${to - from}px` });
    });
    on("pointercancel", stop);
    on("pointerup", (event) => {
      stop();
      const [[from, to], [start, end]] = [ends(event), element.layout.xaxis.range];
      if (to - from > 8) dragged([from, to].map((x) => start + ((end - start) * (x - left)) / (right - left)));
    });
  });
}
