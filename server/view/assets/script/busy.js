// Shows that an action is under way, from the click until the next page comes. The server is right without this: it
// answers a repeated request as it did the first.

const status = document.createElement("p");
status.id = "busy";
status.role = "status";
document.body.append(status);

/**
 * @param {Event} event
 * @param {Element | null} control
 * @param {string} text
 */
function begin(event, control, text) {
  if (control?.ariaDisabled) event.preventDefault();
  // A button that is `disabled` would lose the focus, and its value would not be sent.
  if (control) control.ariaDisabled = "true";
  status.textContent = text;
}

function end() {
  for (const control of document.querySelectorAll(".button[aria-disabled]")) control.ariaDisabled = null;
  status.textContent = "";
}

const PLANNING = "Working out the change…";
const CHANGE = new URL("change", import.meta.url).pathname;

document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement)) return;
  if (event.target.method === "post") begin(event, event.submitter, "Writing…");
  else if (new URL(event.target.action).pathname === CHANGE) begin(event, event.submitter, PLANNING);
});

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a.button") : null;
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (link instanceof HTMLAnchorElement && link.pathname === CHANGE && !opensElsewhere) begin(event, link, PLANNING);
});

// Escape stops the loading of a page, and the Back button may bring this one back just as it was left.
document.addEventListener("keydown", (event) => event.key === "Escape" && end());
addEventListener("pageshow", end);
