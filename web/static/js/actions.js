// The Actions page: what-if controls, the launch command, and links to one action.

import { find, Latest, on, request, send, showAlert, withParameters } from "./page.js";

const asking = new Latest();

/** @param {HTMLElement} form */
async function replay(form) {
  /** @type {Record<string, string>} */
  const changes = {};
  for (const input of form.querySelectorAll("input")) {
    const changed = input.type === "range" ? input.value !== input.min : input.checked;
    changes[input.name] = changed ? input.value : "";
    if (input.type === "range")
      find(".times", HTMLElement, input.parentElement ?? form).textContent = `${input.value}×`;
  }
  history.replaceState(null, "", withParameters(changes));
  const signal = asking.next();
  try {
    const response = await request(`${form.dataset.whatIf}${location.search}`, { signal });
    find("[data-answer]", HTMLElement, form).innerHTML = await response.text();
    showAlert(form);
  } catch (error) {
    if (!signal.aborted) showAlert(form, error);
  }
}

on("input", "[data-what-if]", replay);

on("submit", "[data-launch]", async (form, event) => {
  event.preventDefault();
  try {
    await send("PUT", form.dataset.launch ?? "", {
      command: find("[name=command]", HTMLTextAreaElement, form).value,
      version: find("[name=version]", HTMLInputElement, form).value,
    });
    location.hash = "launch";
    location.reload();
  } catch (error) {
    showAlert(form, error);
  }
});

const linked = document.getElementById(location.hash.slice(1));
if (linked instanceof HTMLDetailsElement) linked.open = true;
