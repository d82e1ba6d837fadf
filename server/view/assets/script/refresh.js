// Keeps the page current without a reload. The server renders every page; this only fetches it again and merges it in.

import { focusNextRow } from "./place.js";

const main = document.querySelector("main");

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? `${node.nodeName} ${node.getAttribute("data-key") ?? ""}` : node.nodeName;
}

/**
 * Makes `shown` equal `fresh`, and keeps the nodes that both have, with their focus and selection.
 * @param {Node} shown
 * @param {Node} fresh
 */
function merge(shown, fresh) {
  if (!(shown instanceof Element && fresh instanceof Element)) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  if (shown.hasAttribute("data-keep") || shown.isEqualNode(fresh)) return;
  for (const name of shown.getAttributeNames()) {
    // The reader opened it.
    if (!fresh.hasAttribute(name) && name !== "open") shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) shown.setAttribute(name, value);
  mergeChildren(shown, fresh);
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
function mergeChildren(shown, fresh) {
  /** @type {Map<string, Node[]>} */
  const spare = new Map();
  for (const child of shown.childNodes) {
    const same = spare.get(keyOf(child)) ?? [];
    same.push(child);
    spare.set(keyOf(child), same);
  }
  const children = [...fresh.childNodes].map((child) => {
    const kept = spare.get(keyOf(child))?.shift();
    if (kept) merge(kept, child);
    return kept ?? child;
  });
  for (const child of [...spare.values()].flat()) shown.removeChild(child);
  children.forEach((child, position) => {
    const present = shown.childNodes[position] ?? null;
    if (present !== child) shown.insertBefore(child, present);
  });
}

/**
 * Runs `change`, and then scrolls so that what the reader was looking at has not moved.
 * @param {() => void} change
 */
function keepingPlace(change) {
  const focused = document.activeElement;
  const candidates = scrollY > 0 ? [...document.querySelectorAll("[data-anchor], article.prose > *")] : [];
  const inView = candidates.map((row) => ({ row, box: row.getBoundingClientRect() })).filter(({ box }) => box.bottom > 0);
  change();
  // A changed note jumps to the top, so the rows in view decide by their middle shift.
  const stayed = inView.filter(({ row }) => row.isConnected).slice(0, 5);
  const shifts = stayed.map(({ row, box }) => row.getBoundingClientRect().top - box.top).sort((a, b) => a - b);
  scrollBy(0, shifts[Math.floor(shifts.length / 2)] ?? 0);
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

let isFetching = false;
let isOutOfDate = false;

/** Fetches the page again. Requests that come meanwhile make one more fetch. */
export async function refresh() {
  isOutOfDate = true;
  if (isFetching || !main?.hasAttribute("data-live")) return;
  isFetching = true;
  try {
    while (isOutOfDate) {
      isOutOfDate = false;
      const response = await fetch(location.href);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const fresh = page.querySelector("main");
      if (!fresh) return;
      document.title = page.title;
      keepingPlace(() => mergeChildren(main, fresh));
      focusNextRow();
    }
  } catch {
    // The stream of events is lost too, and fetches the page when it is back.
  } finally {
    isFetching = false;
  }
}
