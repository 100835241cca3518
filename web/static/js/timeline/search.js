// The search field: it counts and highlights while the user types, and Enter goes from match to match.

/** @import { Timeline } from "./timeline.js" */

import { count } from "../format.js";
import { find, Latest, t } from "../page.js";

const typingPause = 120;
const queryParameters = ["q", "class", "kernel"];

/**
 * @param {Timeline} timeline
 * @param {HTMLElement} form
 */
export function bindSearch(timeline, form) {
  const field = find("input", HTMLInputElement, form);
  const tally = find("output", HTMLOutputElement, form);
  const pending = new Latest();
  let counted = "";
  let typing = 0;

  /** @param {-1 | 0 | 1} direction Zero only counts. */
  function search(direction) {
    const signal = pending.next();
    const query = timeline.subset(queryParameters);
    if (Object.keys(query).length === 0) {
      tally.value = "";
      return;
    }
    const { view, state } = timeline;
    const start = {
      sel: state.sel ?? "",
      at: `${Math.round(direction < 0 ? view.to : view.from)}`,
      move: `${direction}`,
    };
    const answered = timeline.get("search", { ...query, ...start }, signal).then((found) => {
      const values = { position: count(found.position), count: count(found.count) };
      if (found.count === 0) tally.value = t("timeline.js.no_match");
      else tally.value = t(direction === 0 ? "timeline.js.matches" : "timeline.js.match", values);
      if (direction !== 0) timeline.selection.follow(found.key);
    });
    timeline.attend(answered);
  }

  function apply() {
    clearTimeout(typing);
    typing = 0;
    const q = field.value.trim();
    // One entry in the history for a search, not one for each letter.
    timeline.set({ q }, !q || !timeline.state.q);
  }

  /** @param {-1 | 1} direction */
  function step(direction) {
    apply();
    search(direction);
  }

  field.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(apply, typingPause);
  });
  field.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
    if (event.key !== "Escape") return;
    field.value = "";
    apply();
    timeline.stage.canvas.focus();
  });
  find("[data-search=next]", HTMLElement, form).addEventListener("click", () => step(1));
  find("[data-search=previous]", HTMLElement, form).addEventListener("click", () => step(-1));

  timeline.addEventListener("change", () => {
    const asked = JSON.stringify(timeline.subset([...queryParameters, "rank"]));
    if (asked === counted) return;
    counted = asked;
    const q = timeline.state.q ?? "";
    if (!typing && field.value.trim() !== q) field.value = q;
    search(0);
  });
  return field;
}
