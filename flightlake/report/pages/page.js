// What every page shares: its data, wording, and tables.
"use strict";

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const data = JSON.parse(byId("data").textContent);

function words(name) {
  return name.replaceAll("_", " ");
}

/** As `Clock` in text.py: the UTC time of day, or the time into the recording if `zero_s` is null. */
function clock(time_s, zero_s) {
  const whole = Math.floor(time_s + (zero_s ?? 0) + 1e-6);
  const two = (n) => String(n).padStart(2, "0");
  const hours = Math.floor(whole / 3600);
  return `${zero_s === null ? hours : two(hours % 24)}:${two(Math.floor(whole / 60) % 60)}:${two(whole % 60)}`;
}

/** Make elements respond to a click and to Enter, except on the controls inside them. */
function onPick(elements, picked) {
  elements.forEach((element, n) => {
    const pick = (event) => event.target.closest("form, a, summary") || picked(n);
    element.addEventListener("click", pick);
    element.addEventListener("keydown", (event) => event.key === "Enter" && pick(event));
  });
}

/** Mark one element, and bring it into its scrolling box without moving the page. */
function markCurrent(elements, current) {
  elements.forEach((element, n) => element.setAttribute("aria-current", n === current));
  const box = elements[current]?.closest(".scroll");
  if (!box) return;
  const [row, view] = [elements[current], box].map((each) => each.getBoundingClientRect());
  if (row.top < view.top + row.height || row.bottom > view.bottom) {
    box.scrollTop += row.top - view.top - view.height / 2;
  }
}

// Ignore a double click's second click, which would decide the next item before it is seen.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("[data-action]")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// On a narrow screen a list's rows wrap, and each cell carries its heading.
for (const table of all("table.list")) {
  const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  for (const cell of table.querySelectorAll("tbody td:not(.lead)")) cell.dataset.heading = headings[cell.cellIndex];
}
