// Listens for the server's word that something changed, and shows whether the page is live.

import { refresh } from "./refresh.js";

const connection = document.querySelector("#connection");

/**
 * @param {"live" | "lost"} state
 * @param {string} text
 */
function showConnection(state, text) {
  if (!connection || connection.textContent === text) return;
  connection.className = state;
  connection.textContent = text;
}

/** @type {EventSource | undefined} */
let events;

/** A browser allows six connections to one server, so a tab that is not in view gives up its own. */
function connect() {
  events?.close();
  if (document.hidden) return;
  const source = new EventSource(new URL("events", import.meta.url));
  events = source;
  source.onopen = () => showConnection("live", "Live");
  source.onmessage = refresh;
  source.onerror = () => {
    // A browser tries again by itself, unless the server answered and refused.
    if (source.readyState === EventSource.CLOSED) {
      showConnection("lost", "memls view was restarted. Open its new address.");
    } else {
      showConnection("lost", "Connection lost. Is memls view running? Trying again…");
    }
  };
}

document.addEventListener("visibilitychange", connect);
connect();
