// Keeps the reader's place in a list, across an action and across the Back button. A row of a list has `data-anchor`,
// and its `data-key` names it. Rows come and go while the reader is away, so a place is a row and not only a distance.

/**
 * @typedef {object} Place
 * @property {number} scrollY
 * @property {string} [key] The row that had the focus, or else the first row in view.
 * @property {number} [top] How far that row was from the top of the window.
 * @property {number} [control] Which of the row's links and buttons had the focus, or -1 if none.
 */

const rows = () => [...document.querySelectorAll("[data-anchor]")].filter((row) => row instanceof HTMLElement);
const controlsOf = (/** @type {Element} */ row) => [...row.querySelectorAll("a, button")];
const storageKey = () => `place ${location.pathname}${location.search}`;

/** @param {Element} row */
function isInView(row) {
  const { top, bottom } = row.getBoundingClientRect();
  return row.checkVisibility() && bottom > 0 && top < innerHeight;
}

function savePlace() {
  const focused = document.activeElement;
  const inView = rows().filter(isInView);
  const row = inView.find((it) => it.contains(focused)) ?? inView[0];
  /** @type {Place} */
  const place = {
    scrollY,
    key: row?.dataset.key,
    top: row?.getBoundingClientRect().top,
    control: row && focused ? controlsOf(row).indexOf(focused) : -1,
  };
  sessionStorage.setItem(storageKey(), JSON.stringify(place));
}

/** @param {Place} place */
function restorePlace({ scrollY, key, top = 0, control = -1 }) {
  const row = rows().find((it) => key !== undefined && it.dataset.key === key);
  if (!row) return scrollTo(0, scrollY);
  row.closest("details")?.setAttribute("open", "");
  const focused = controlsOf(row)[control] ?? (scrollY > 0 ? document.querySelector("main") : null);
  // Once something has the focus, a field with `autofocus` no longer takes it and scrolls the page to its top.
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  if (control >= 0 || scrollY > 0) scrollBy(0, row.getBoundingClientRect().top - top);
}

/** The row that this script last gave the focus to. @type {Element | null} */
let followed = null;

/**
 * After an action, the server gives the outcome the id `here`, and the row to go on with `data-focus`. A slow list may
 * get that row only with a later refresh, so the focus follows it until the reader moves on.
 */
export function focusNextRow() {
  const row = document.querySelector("[data-focus]");
  const here = document.querySelector("#here");
  const hasReaderMoved = ![document.body, here, followed].includes(document.activeElement);
  if (!(row instanceof HTMLElement) || row === followed || hasReaderMoved) return;
  followed = row;
  here?.scrollIntoView();
  row.focus({ preventScroll: true });
}

function start() {
  const [navigation] = performance.getEntriesByType("navigation");
  const isReturn = navigation instanceof PerformanceNavigationTiming && navigation.type !== "navigate";
  const saved = isReturn ? sessionStorage.getItem(storageKey()) : null;
  if (!saved) return focusNextRow();
  followed = document.querySelector("[data-focus]");
  restorePlace(JSON.parse(saved));
}

addEventListener("pagehide", savePlace);
// By this event the browser has gone to the address's fragment or restored its own idea of the place.
addEventListener("pageshow", (event) => event.persisted || requestAnimationFrame(start));
