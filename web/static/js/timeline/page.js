// The Timeline page: one timeline, its toolbar and the address.

import { filterParameters, find, on, request, t } from "../page.js";
import { bindAddress, stateIn } from "./address.js";
import { toggled } from "./arrange.js";
import { bindCommands, isTaken } from "./commands.js";
import { bindSearch } from "./search.js";
import { Timeline } from "./timeline.js";

const timeline = new Timeline(find(".timeline", HTMLElement), stateIn(location.search));
const searchField = bindSearch(timeline, find(".timeline-search", HTMLElement));
const filters = find(".timeline-filters", HTMLElement);
const hiddenMenu = find(".timeline-hidden", HTMLElement);
const help = find(".timeline-help", HTMLDialogElement);
bindAddress(timeline);
bindCommands(timeline, document.body);

const filterQuery = () => `${new URLSearchParams(timeline.subset(filterParameters))}`;
let shownFilter = filterQuery();

/** The chips, switches and legend are the server's, as on every other page. */
async function renderFilters() {
  const query = shownFilter;
  const html = await (await request(`${timeline.root.dataset.source}/filters?${query}`)).text();
  if (query !== shownFilter) return;
  const controls = () => [...filters.querySelectorAll("a, select")];
  const focused = controls().indexOf(document.activeElement ?? filters);
  filters.innerHTML = html;
  const successor = controls()[Math.min(focused, controls().length - 1)];
  if (successor instanceof HTMLElement) successor.focus();
}

function renderHidden() {
  const { hidden } = timeline.arrangement;
  const label = t("timeline.js.hidden", { count: hidden.length });
  const keys = hidden.map((lane) => lane.key).join();
  if (hiddenMenu.dataset.keys === keys) return;
  Object.assign(hiddenMenu, { hidden: hidden.length === 0 }).dataset.keys = keys;
  find("summary", HTMLElement, hiddenMenu).textContent = label;
  const choices = hidden.map((lane) => [`${lane.title} ${lane.note ?? ""}`, toggled(timeline.state.hide, lane.key)]);
  const buttons = [...choices, [t("timeline.js.show_all"), ""]].map(([textContent, hide]) => {
    const button = Object.assign(document.createElement("button"), { textContent, className: "button quiet" });
    button.dataset.set = `hide=${hide}`;
    return button;
  });
  find(".menu-items", HTMLElement, hiddenMenu).replaceChildren(...buttons);
}

timeline.addEventListener("change", () => {
  if (shownFilter !== filterQuery()) {
    shownFilter = filterQuery();
    timeline.attend(renderFilters());
  }
  renderHidden();
  const { state, outline } = timeline;
  for (const button of document.querySelectorAll("[data-rows]")) {
    button.ariaPressed = `${button.getAttribute("data-rows") === state.rows}`;
  }
  for (const button of document.querySelectorAll("[data-align]")) button.ariaPressed = `${Boolean(state.align)}`;
  for (const button of document.querySelectorAll("[data-command$=-step]")) {
    button.toggleAttribute("disabled", !outline.steps.kept.includes(true));
  }
});

/** @param {string} href */
const applyFilter = (href) => timeline.set(stateIn(new URL(href, document.baseURI).search, filterParameters));

on("click", ".timeline-filters a", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  applyFilter(link.getAttribute("href") ?? "");
});
filters.addEventListener("change", (event) => {
  // The shell would load the page again, and lose the view.
  event.stopPropagation();
  if (event.target instanceof HTMLSelectElement) applyFilter(event.target.value);
});

on("click", "[data-rows]", (button) => timeline.set({ rows: button.dataset.rows ?? "" }));
on("click", "[data-align]", () => timeline.set({ align: timeline.state.align ? "" : "1", view: "", from: "", to: "" }));
on("click", "[data-select-range]", (button) => {
  button.ariaPressed = `${timeline.root.toggleAttribute("data-selecting")}`;
});
on("click", "[data-help]", () => help.showModal());

addEventListener("keydown", (event) => {
  if (isTaken(event) || !["/", "?"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "?") help.showModal();
  else searchField.select();
});
