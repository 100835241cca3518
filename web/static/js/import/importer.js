// The ways into view.Importer: a drop anywhere on the page, pickers, a path and samples.
import { find, Latest, on, request, send, showAlert, t } from "../page.js";
import { Job } from "./job.js";

const root = find("[data-importer]", HTMLElement);
const browser = find("dialog", HTMLDialogElement, root);
const job = new Job(root);

/**
 * @param {string} name
 * @param {() => Promise<string>} start
 */
async function begin(name, start) {
  browser.close();
  const id = await job.run(name, start);
  if (id) location.assign((root.dataset.next ?? "").replace("{id}", id));
}

/** @param {{path?: string, sample?: string}} body */
function beginNamed(body) {
  begin(body.path ?? body.sample ?? "", async () => (await (await send("POST", "api/datasets", body)).json()).id);
}

/** @param {string[]} names */
function summarise(names) {
  const [name = "", ...others] = new Set(names);
  return others.length ? t("import.js.and_more", { name, count: others.length }) : name;
}

/**
 * @param {FileSystemEntry} entry
 * @param {Map<string, File>} files
 */
async function gather(entry, files) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    files.set(entry.fullPath.slice(1), await new Promise((resolve, reject) => file.file(resolve, reject)));
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  for (;;) {
    // Each call gives the next hundred or so.
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return;
    await Promise.all(batch.map((child) => gather(child, files)));
  }
}

addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  root.classList.toggle("dragging", !job.busy);
});

addEventListener("dragleave", (event) => event.relatedTarget || root.classList.remove("dragging"));

addEventListener("drop", (event) => {
  root.classList.remove("dragging");
  const entries = [...(event.dataTransfer?.items ?? [])].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.length) return;
  event.preventDefault();
  begin(summarise(entries.map((entry) => entry.name)), async () => {
    /** @type {Map<string, File>} */
    const files = new Map();
    for (const entry of entries) await gather(entry, files);
    return job.upload(files);
  });
});

on("click", "[data-pick]", (button) => find(`input[name=${button.dataset.pick}]`, HTMLInputElement, root).click());

for (const picker of root.querySelectorAll("input")) {
  picker.addEventListener("change", () => {
    if (!picker.files?.length) return;
    const files = new Map([...picker.files].map((file) => [file.webkitRelativePath || file.name, file]));
    picker.value = "";
    begin(summarise([...files.keys()].map((path) => path.split("/")[0])), () => job.upload(files));
  });
}

on("submit", "[data-path-form]", (form, event) => {
  event.preventDefault();
  beginNamed({ path: find("input", HTMLInputElement, form).value });
});

on("click", "[data-import-path]", (button) => beginNamed({ path: button.dataset.importPath }));

on("click", "[data-sample]", (button) => beginNamed({ sample: button.dataset.sample }));

const browsing = new Latest();
let folder = "";

on("click", "[data-browse]", async (button) => {
  const listing = find("[data-listing]", HTMLElement, browser);
  const signal = browsing.next();
  const path = button.dataset.browse || folder;
  if (!browser.open) browser.showModal();
  listing.ariaBusy = "true";
  try {
    listing.innerHTML = await (await request(`parts/workspace?${new URLSearchParams({ path })}`, { signal })).text();
    folder = path;
    listing.ariaBusy = null;
    find("button:enabled", HTMLElement, listing).focus();
  } catch (error) {
    if (signal.aborted) return;
    folder = "";
    browser.close();
    showAlert(root, error);
  }
});
