// Listens for the server's word that something changed, and shows whether the page is live.
//
// A tab does not come back by itself after a restart. For that its cookie would have to outlast the server, and the
// browser would hand that cookie to any program that took the port meanwhile.

import { refresh } from "./refresh.js";

const RETRY_DELAY_MS = 1000;
/** That is enough to outlast a hiccup, such as an SSH tunnel that connects again. */
const MAX_RETRIES = 8;

const connection = document.querySelector("#connection");

/** @type {EventSource | undefined} */
let events;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let nextTry;
let retries = 0;
let hasGivenUp = false;

/**
 * @param {"live" | "lost"} state
 * @param {string} text
 */
function showConnection(state, text) {
  if (!connection || connection.textContent === text) return;
  connection.className = state;
  connection.textContent = text;
}

/** @param {string} text */
function giveUp(text) {
  hasGivenUp = true;
  showConnection("lost", `${text} `);
  const button = Object.assign(document.createElement("button"), { className: "button", textContent: "Try again" });
  button.addEventListener("click", () => {
    hasGivenUp = false;
    retries = 0;
    connect();
  });
  connection?.append(button);
}

/** @param {MessageEvent} event */
function onOutOfDate(event) {
  retries = 0;
  if (event.data === "watching") showConnection("live", "Live");
  else showConnection("lost", "Not live: memls cannot watch the disk, so this page may be out of date.");
  void refresh();
}

function onError() {
  // A browser closes the stream only if a server answered and refused.
  const wasRefused = events?.readyState === EventSource.CLOSED;
  // Left open, the stream would try again for ever.
  events?.close();
  if (wasRefused) {
    giveUp("memls view was restarted. Open the new address that it printed.");
  } else if (retries === MAX_RETRIES) {
    giveUp("memls view has stopped, so this page is out of date. Run it again, and open the address that it prints.");
  } else {
    retries += 1;
    showConnection("lost", "Connection lost. Trying again…");
    nextTry = setTimeout(connect, RETRY_DELAY_MS);
  }
}

/** A browser allows six connections to one server, so a tab that is not in view gives up its own. */
function connect() {
  clearTimeout(nextTry);
  events?.close();
  if (document.hidden || hasGivenUp) return;
  events = new EventSource(new URL("events", import.meta.url));
  events.onmessage = onOutOfDate;
  events.onerror = onError;
}

document.addEventListener("visibilitychange", connect);
connect();
