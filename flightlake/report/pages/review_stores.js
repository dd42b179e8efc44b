// Where the review page keeps its decisions. A decision is a row of a labels file.
// Both stores have `of(candidate)`, `others(candidate)` and `put(candidate, decision)`, which
// returns a function that takes the decision back.
"use strict";

/** With `flightlake serve`, a decision goes straight to the lake. */
function lakeStore(other) {
  const made = new Map();
  return {
    of: (candidate) => made.get(candidate) ?? null,
    others: (candidate) => [...made].filter(([each, row]) => row && each !== candidate).map(([, row]) => row),
    async put(candidate, decision) {
      const [before, { flight_id, start_s, end_s, label }] = [made.get(candidate), candidate.proposed];
      const found = { flight_id, found_name: label, found_start_s: start_s, found_end_s: end_s };
      const action = decision.label === other ? "reject" : "correct";
      const decision_ids = await send({ ...found, action, name: decision.label, start_s: decision.start_s, end_s: decision.end_s });
      made.set(candidate, decision);
      return async () => {
        await send({ action: "undo", decision_ids });
        made.set(candidate, before);
      };
    },
  };
}

/** An offline page keeps each decision under its own localStorage key, so that a lake's pages and tabs share them. */
function browserStore(lake, earlier) {
  const prefix = `flightlake ${lake} `;
  const stretchOf = ({ flight_id, start_s, end_s }) => `${prefix}${flight_id} ${start_s} ${end_s}`;
  const keyOf = ({ proposed }) => `${stretchOf(proposed)} ${proposed.label}`;
  // Decisions that localStorage refused.
  const unstored = new Map();

  function stored() {
    try {
      const ours = Object.entries(localStorage).filter(([key]) => key.startsWith(prefix));
      return new Map([...ours.map(([key, text]) => [key, JSON.parse(text)]).sort(), ...unstored]);
    } catch {
      return unstored;
    }
  }

  function set(key, decision) {
    try {
      if (decision) localStorage.setItem(key, JSON.stringify(decision));
      else localStorage.removeItem(key);
      unstored.delete(key);
    } catch {
      unstored.set(key, decision);
    }
  }

  /** The decisions, and the rows of `--labels`. That file was saved from here, so repeats are dropped. */
  function rows(except = null) {
    const own = [...stored()].filter(([key, row]) => row && key !== except).map(([, row]) => row);
    const stretches = new Set(own.map(stretchOf));
    return [...earlier.filter((row) => !stretches.has(stretchOf(row))), ...own];
  }

  return {
    rows,
    failed: () => unstored.size > 0,
    forget: () => [...stored().keys()].forEach((key) => set(key, null)),
    of: (candidate) => stored().get(keyOf(candidate)) ?? null,
    others: (candidate) => rows(keyOf(candidate)),
    put(candidate, decision) {
      const before = this.of(candidate);
      set(keyOf(candidate), decision);
      return () => set(keyOf(candidate), before);
    },
  };
}

function downloadLabels(rows) {
  // Quoted, on one line, and with an apostrophe before whatever a spreadsheet would run.
  const quoted = (text) => `"${text.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ").replace(/^(?=[=+\-@])/, "'").replaceAll('"', '""')}"`;
  const cell = (value) => (typeof value === "number" ? value : quoted(value));
  const columns = ["file", "start_s", "end_s", "label", "flight_id"];
  const lines = [columns, ...rows.map((row) => columns.map((name) => cell(row[name])))];
  const file = new Blob(lines.map((cells) => `${cells.join(",")}\n`), { type: "text/csv" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "reviewed.csv" }).click();
}
