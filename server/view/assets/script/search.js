// Searches as the reader types, and takes the key "/" to the search box.

import { refresh } from "./refresh.js";

const TYPING_PAUSE_MS = 120;
// This script lies at the top of the site, below the random path that every address starts with.
const SEARCH = new URL("search", import.meta.url).pathname;

function searchAsYouType() {
  const form = document.querySelector("#search");
  if (!(form instanceof HTMLFormElement)) return;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let pause;
  const search = () => {
    const filled = [...new FormData(form)].filter(([, value]) => value !== "");
    const query = new URLSearchParams(filled.map(([name, value]) => [name, String(value)])).toString();
    history.replaceState(null, "", query ? `${SEARCH}?${query}` : SEARCH);
    void refresh();
  };
  form.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(search, TYPING_PAUSE_MS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    search();
  });
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("input, select");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const box = document.querySelector("#search input");
  if (box instanceof HTMLElement) box.focus();
  else location.assign(SEARCH);
});
searchAsYouType();
