// The track in three dimensions, or from above in a browser without WebGL.
"use strict";

const FEET_PER_NM = 6076;
// Up to this size height is true to scale, so that a loop is round. Beyond it, it is stretched.
const TRUE_TO_SCALE_NM = 3;

let hasWebgl;

/** Draw the track over a range of time, with `stretches` in their tones; the last one wins. */
function drawTrack(element, track, range, stretches) {
  hasWebgl ??= Boolean(document.createElement("canvas").getContext("webgl"));
  const [time_s, x, y, z] = [track.time_s, track.east_nm, track.north_nm, track.altitude_ft].map((values) =>
    values.slice(...within(track.time_s, range)),
  );
  const tones = time_s.map(() => "faint");
  for (const { start_s, end_s, tone } of stretches) {
    if (end_s >= range[0] && start_s <= range[1]) tones.fill(tone, ...within(time_s, [start_s, end_s]));
  }
  const text = time_s.map(clock);
  const parts = [...new Set(tones)].map((tone) => {
    // Each part runs on to the next one's first point, so that the line is unbroken.
    const own = (values) => values.map((each, n) => (tones[n] === tone || tones[n - 1] === tone ? each : null));
    const width = (tone === "faint" ? 2 : 3) * (hasWebgl ? 2 : 1);
    const hovertemplate = `%{text}${hasWebgl ? "<br>%{z:,.0f} ft" : ""}<extra></extra>`;
    return { mode: "lines", x: own(x), y: own(y), z: own(z), text, line: { color: colour(tone), width }, hovertemplate };
  });
  const layout = { font: { ...FONT, size: 10 }, margin: { l: 0, r: 0, t: 0, b: 0 }, showlegend: false };
  const config = { ...CONFIG, scrollZoom: false };
  if (!hasWebgl) {
    const xaxis = { title: { text: "East, nm" }, automargin: true };
    const yaxis = { title: { text: "North, nm" }, automargin: true, scaleanchor: "x" };
    return Plotly.react(element, parts, { ...layout, xaxis, yaxis }, config);
  }
  const scene = sceneAround(...[x, y, z].map(bounds), element.clientHeight / element.clientWidth);
  const [floor, ceiling] = scene.zaxis.range;
  const shadow = { mode: "lines", x, y, z: z.map(() => floor + (ceiling - floor) / 50), hoverinfo: "skip" };
  const traces = [{ ...shadow, line: { color: colour("ground"), width: 2 } }, ...parts];
  return Plotly.react(element, traces.map((each) => ({ ...each, type: "scatter3d" })), { ...layout, scene }, config);
}

function sceneAround(east, north, up, tallness) {
  const sizesNm = [east[1] - east[0], north[1] - north[0], (up[1] - up[0]) / FEET_PER_NM];
  const longest = Math.max(...sizesNm, 0.01);
  const [x, y, z] = sizesNm.map((size) => Math.max(size / longest, 0.5));
  const heightFt = longest < TRUE_TO_SCALE_NM ? z * longest * FEET_PER_NM : Math.max(up[1] - up[0], 500);
  const axis = (text, [low, high], span) => ({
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
  const distance = (1.15 + 0.75 * Math.hypot(x, y, z)) * Math.max(tallness, 1);
  const [across, along] = [0.45 * distance, 0.8 * distance];
  return {
    xaxis: axis("East, nm", east, x * longest),
    yaxis: axis("North, nm", north, y * longest),
    zaxis: axis("Altitude, ft", up, heightFt),
    aspectmode: "manual",
    aspectratio: { x, y, z },
    camera: { eye: { x: x >= y ? across : along, y: x >= y ? -along : -across, z: 0.42 * distance } },
  };
}
