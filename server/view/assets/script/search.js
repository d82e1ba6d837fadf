// Searches as the reader types, and takes the key "/" to the search box.

import { refresh } from "./refresh.js";

const TYPING_PAUSE_MS = 120;
// This script lies at the top of the site, below the random path that every address starts with.
const SEARCH = new URL("search", import.meta.url).pathname;

/** @type {ReturnType<typeof setTimeout> | undefined} */
let pause;

function search() {
  const form = document.querySelector("#search");
  if (!(form instanceof HTMLFormElement)) return;
  const filled = [...new FormData(form)].filter(([, value]) => value !== "");
  const query = new URLSearchParams(filled.map(([name, value]) => [name, String(value)])).toString();
  history.replaceState(history.state, "", query ? `${SEARCH}?${query}` : SEARCH);
  void refresh();
}

/** @param {Event} event */
function isFromSearchForm(event) {
  return event.target instanceof Element && event.target.closest("#search") !== null;
}

/** Puts the cursor in the search box, but not after Back, which would then lose the reader's place in the hits. */
function focusOnArrival() {
  const [arrival] = performance.getEntriesByType("navigation");
  const isReturn = arrival instanceof PerformanceNavigationTiming && arrival.type === "back_forward";
  const box = document.querySelector("#search input");
  if (box instanceof HTMLElement && !isReturn) box.focus({ preventScroll: true });
}

// The document listens, and not the form, as a refresh removes the form while the page has an error to show.
document.addEventListener("input", (event) => {
  if (!isFromSearchForm(event)) return;
  clearTimeout(pause);
  pause = setTimeout(search, TYPING_PAUSE_MS);
});
document.addEventListener("submit", (event) => {
  if (!isFromSearchForm(event)) return;
  event.preventDefault();
  search();
});
document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("input, select");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const box = document.querySelector("#search input");
  if (box instanceof HTMLElement) box.focus();
  else location.assign(SEARCH);
});
focusOnArrival();
