// Keeps a timeline's state and the page's address in step.

/** @import { Timeline } from "./timeline.js" */
/** @import { State } from "./types.js" */

import { filterParameters, withParameters } from "../page.js";

const parameters = [...filterParameters, "view", "y", "sel", "q", "rows", "align", "fold", "pin", "hide"];

/** Browsers refuse an address that changes on every frame. */
const pause = 250;

/**
 * @param {string} query
 * @param {string[]} [names]
 * @returns {State}
 */
export function stateIn(query, names = parameters) {
  const values = new URLSearchParams(query);
  return Object.fromEntries(names.map((name) => [name, values.get(name) ?? ""]));
}

/** @param {Timeline} timeline */
export function bindAddress(timeline) {
  let unwritten = "";
  let timer = 0;
  function flush() {
    clearTimeout(timer);
    if (unwritten) history.replaceState(null, "", unwritten);
    unwritten = "";
    timer = 0;
  }
  timeline.addEventListener("change", (event) => {
    const address = withParameters(timeline.state).replaceAll("%2C", ",");
    if (event instanceof CustomEvent && event.detail) {
      flush();
      if (address !== location.href) history.pushState(null, "", address);
    } else {
      unwritten = address;
      timer ||= setTimeout(flush, pause);
    }
  });
  // A click may follow a link, and Back should return to the view as it was left.
  addEventListener("click", flush, true);
  addEventListener("popstate", () => {
    unwritten = "";
    timeline.set(stateIn(location.search), false);
  });
}
