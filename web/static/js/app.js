// The behaviour of the shell and the shared components.
import { filterParameters, find, on, withParameters } from "./page.js";
import "./table.js";
import "./tooltip.js";

/** @param {string} text */
async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Plain HTTP to another machine, the usual way to reach a server, has no clipboard API.
  const field = Object.assign(document.createElement("textarea"), { value: text, className: "unseen" });
  document.activeElement?.after(field);
  field.select();
  document.execCommand("copy");
  field.remove();
}

on("click", "[data-copy]", async (button) => {
  await copy(button.dataset.copy ?? "");
  button.focus();
  button.toggleAttribute("data-copied", true);
  setTimeout(() => button.removeAttribute("data-copied"), 1500);
});

// A switch halfway down a page loads that page again, and should stay under the pointer.
const keepPlace = () => sessionStorage.setItem("place", JSON.stringify([location.pathname, scrollY]));
const [lastPath, lastScroll] = JSON.parse(sessionStorage.getItem("place") ?? "[]");
sessionStorage.removeItem("place");
if (lastPath === location.pathname) scrollTo(0, lastScroll);
on("click", ".segmented a, a.chip", keepPlace);

on("change", "select[data-navigate]", (select) => {
  keepPlace();
  location.assign(/** @type {HTMLSelectElement} */ (select).value);
});

on("click", "[data-language]", (button) => {
  location.replace(withParameters({ lang: button.dataset.language ?? "" }));
});

// The server has stored the choice. A link sent to a colleague should follow theirs.
if (new URLSearchParams(location.search).has("lang")) {
  history.replaceState(history.state, "", withParameters({ lang: "" }));
}

// Scripts change the filter in the URL after the server has written these links.
on("click", "a[data-keeps-filter]", (link) => {
  const current = new URLSearchParams(location.search);
  const filter = Object.fromEntries(filterParameters.map((name) => [name, current.get(name) ?? ""]));
  if (link instanceof HTMLAnchorElement) link.href = withParameters(filter, link.href);
});

on("click", ".skip", (_, event) => {
  event.preventDefault();
  find("main", HTMLElement).focus();
});

on("click", "dialog [data-close]", (button) => button.closest("dialog")?.close());

/** @param {EventTarget | null} except */
function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!(except instanceof Node && menu.firstElementChild?.contains(except))) menu.removeAttribute("open");
  }
}
addEventListener("click", (event) => closeMenus(event.target));
addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));
