// Sending decisions to `flightlake serve`.
"use strict";

/** Store a decision, and return the ids that undo it. Throws an error that is fit to show. */
async function send(decision) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(decision) };
  const response = await fetch("/decisions", request).catch(() => {
    throw new Error("Not saved: flightlake serve is not running.");
  });
  if (!response.ok) throw new Error(`Not saved: ${await response.text()}`);
  return response.json();
}

function showMessage(text, { problem = false, undoes = [] } = {}) {
  Object.assign(byId("message"), { hidden: false, className: problem ? "screen problem" : "screen" });
  byId("message").firstChild.textContent = text;
  byId("undo-last").hidden = undoes.length === 0;
  byId("undo-last").onclick = () => sendAndReload({ action: "undo", decision_ids: undoes }, "Undone.");
}

let sending = false;

/** Reloading shows what the lake now holds, without the script having to update each part. */
async function sendAndReload(decision, done) {
  if (sending) return;
  sending = true;
  try {
    sessionStorage.setItem("message", JSON.stringify({ done, undoes: await send(decision) }));
    location.reload();
  } catch (error) {
    showMessage(error.message, { problem: true });
    sending = false;
  }
}

// A form's fields are the decision, and the button that was pressed names its action.
document.addEventListener("submit", (event) => {
  const { action, done } = event.submitter?.dataset ?? {};
  if (!action) return;
  event.preventDefault();
  const fields = new FormData(event.target);
  sendAndReload({ ...Object.fromEntries(fields), decision_ids: fields.getAll("decision_ids"), action }, done);
});

if (sessionStorage.getItem("message")) {
  const { done, undoes } = JSON.parse(sessionStorage.getItem("message"));
  sessionStorage.removeItem("message");
  showMessage(done, { undoes });
}
