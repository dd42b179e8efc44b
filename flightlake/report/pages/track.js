// The track in three dimensions, or seen from above when printing and in a browser without WebGL.
"use strict";

const FEET_PER_NM = 6076;
// Up to this size height is true to scale, so that a loop is round. Beyond it, it is stretched.
const TRUE_TO_SCALE_NM = 3;

let hasWebgl;

/** The figure for `draw`, with `stretches` in their tones (the last wins) and `events` marked. */
function trackFigure(width, { track, zero_s }, range, stretches, { events = [], picked = null } = {}) {
  hasWebgl ??= Boolean(document.createElement("canvas").getContext("webgl"));
  const is3d = hasWebgl && !isPrinting();
  const [time_s, x, y, z] = [track.time_s, track.east_nm, track.north_nm, track.altitude_ft].map((values) =>
    values.slice(...within(track.time_s, range)),
  );
  const tones = time_s.map(() => "faint");
  for (const { start_s, end_s, tone } of stretches) {
    if (end_s >= range[0] && start_s <= range[1]) tones.fill(tone, ...within(time_s, [start_s, end_s]));
  }
  const text = time_s.map((time, n) => `${clock(time, zero_s)}<br>${z[n].toLocaleString("en")} ft`);
  const parts = [...new Set(tones)].map((tone) => {
    // Each part runs on to the next one's first point, so that the line is unbroken.
    const own = (values) => values.map((each, n) => (tones[n] === tone || tones[n - 1] === tone ? each : null));
    const style = { color: colour(tone), width: (tone === "faint" ? 2 : 3) * (is3d ? 2 : 1) };
    return { mode: "lines", x: own(x), y: own(y), z: own(z), text, line: style, hovertemplate: "%{text}<extra></extra>" };
  });

  const isOnTrack = (event) => event.start_s >= time_s[0] && event.start_s <= time_s.at(-1);
  const at = (event, values) => values[time_s.findIndex((time) => time >= event.start_s)];
  const shown = events.filter(isOnTrack);
  const [xs, ys, zs] = [x, y, z].map((values) => shown.map((event) => at(event, values)));
  const marks = { ...markers(shown), x: xs, y: ys, z: zs };
  const pointer = (event) => ({
    ...callout(event.caption.map(plain).join("<br>"), at(event, x), bounds(x)),
    ...{ y: at(event, y), z: at(event, z), showarrow: true, ax: 0, ay: -40, arrowwidth: 1 },
    ...(is3d && { xanchor: "center" }),
  });
  const annotations = picked && isOnTrack(picked) ? [pointer(picked)] : [];

  const height = Math.min(Math.max(width, 300), isPrinting() ? 330 : 460);
  const layout = { height, margin: { l: 0, r: 0, t: 0, b: 0 } };
  if (!is3d) {
    const xaxis = axis({ title: { text: "East, nm" }, automargin: true });
    const yaxis = axis({ title: { text: "North, nm" }, automargin: true, scaleanchor: "x" });
    return { traces: [...parts, marks], layout: { ...layout, xaxis, yaxis, annotations } };
  }
  const scene = { ...sceneAround(...[x, y, z].map(bounds), height / width), annotations, dragmode: "turntable" };
  const [floor, ceiling] = scene.zaxis.range;
  const shadow = { mode: "lines", x, y, z: z.map(() => floor + (ceiling - floor) / 50), hoverinfo: "skip" };
  // Plotly's 3-D scatter lacks the triangles, so every event is a dot.
  const dots = { ...marks, marker: { color: marks.marker.color, size: 4 } };
  const traces = [{ ...shadow, line: { color: colour("ground"), width: 2 } }, ...parts, dots];
  return { traces: traces.map((each) => ({ ...each, type: "scatter3d" })), layout: { ...layout, scene } };
}

function sceneAround(east, north, up, aspect) {
  const sizesNm = [east[1] - east[0], north[1] - north[0], (up[1] - up[0]) / FEET_PER_NM];
  const longest = Math.max(...sizesNm, 0.01);
  const [x, y, z] = sizesNm.map((size) => Math.max(size / longest, 0.5));
  const heightFt = longest < TRUE_TO_SCALE_NM ? z * longest * FEET_PER_NM : Math.max(up[1] - up[0], 500);
  const side = (text, [low, high], span) => ({
    title: { text },
    range: [(low + high) / 2 - 0.52 * span, (low + high) / 2 + 0.52 * span],
    nticks: 5,
    tickformat: ",~r",
    gridcolor: colour("rule"),
    showbackground: true,
    backgroundcolor: colour("panel"),
    zeroline: false,
    showspikes: false,
  });
  // Side on to the longer axis, and far enough back for the labels to fit a narrow box.
  const distance = (1.15 + 0.75 * Math.hypot(x, y, z)) * Math.max(1.15 * aspect, 1);
  const [across, along] = [0.45 * distance, 0.8 * distance];
  return {
    xaxis: side("East, nm", east, x * longest),
    yaxis: side("North, nm", north, y * longest),
    zaxis: side("Altitude, ft", up, heightFt),
    aspectmode: "manual",
    aspectratio: { x, y, z },
    camera: { eye: { x: x >= y ? across : along, y: x >= y ? -along : -across, z: 0.42 * distance } },
  };
}
