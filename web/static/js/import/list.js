// The list of datasets: rename, delete, and following imports that began elsewhere.
import { find, on, request, send, showAlert, t } from "../page.js";
import { arrangeTables } from "../table.js";

const list = find("[data-datasets]", HTMLElement);
const nameField = find("#rename input", HTMLInputElement);
// Sweden writes dates as ISO 8601 does, which reads alike in both languages.
const clock = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "short" });
let shown = "";
let timer = 0;

function settle() {
  for (const time of list.querySelectorAll("time")) time.textContent = clock.format(new Date(time.dateTime));
  clearTimeout(timer);
  if (list.querySelector("[data-importing]")) timer = setTimeout(refresh, 1000);
}

async function refresh() {
  try {
    const html = await (await request("parts/datasets")).text();
    if (html !== shown) list.innerHTML = html;
    shown = html;
    arrangeTables();
    settle();
  } catch (error) {
    showAlert(document, error);
  }
}

on("click", "[data-action]", (button) => {
  const { action, id = "", name = "" } = button.dataset;
  const dialog = find(`#${action}`, HTMLDialogElement);
  dialog.dataset.id = id;
  nameField.value = name;
  find("[data-question]", HTMLElement).textContent = t("import.js.delete", { name });
  showAlert(dialog);
  dialog.showModal();
  if (action === "rename") nameField.select();
});

on("submit", "#rename, #delete", async (dialog, event) => {
  event.preventDefault();
  const url = `api/datasets/${dialog.dataset.id}`;
  try {
    await (dialog.id === "rename" ? send("PATCH", url, { name: nameField.value }) : request(url, { method: "DELETE" }));
    /** @type {HTMLDialogElement} */ (dialog).close();
  } catch (error) {
    showAlert(dialog, error);
  }
  await refresh();
});

// Going back shows a stored copy of the page, from before the last import.
const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
addEventListener("pageshow", (event) => (event.persisted || navigation?.type === "back_forward") && refresh());
settle();
