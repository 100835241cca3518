// What every page's script needs: elements, words, colours, requests and the URL.

/**
 * Finds the element that the page must have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, type, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`no ${type.name} matches ${selector}`);
  return element;
}

/**
 * Handles an event on every element that matches, now or later.
 * @template {keyof DocumentEventMap} K
 * @param {K} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: DocumentEventMap[K]) => void} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element instanceof HTMLElement) handle(element, event);
  });
}

/** @type {Record<string, string>} */
const words = JSON.parse(find("#words", HTMLScriptElement).text);

/**
 * Words an id that the page lists in Shell.Words.
 * @param {string} id
 * @param {Record<string, string | number>} [values]
 */
export function t(id, values = {}) {
  return (words[id] ?? id).replace(/{{\.(\w+)}}/g, (_, name) => String(values[name]));
}

/**
 * Gives a colour of the palette, such as "class-matmul". Ask again after the
 * window's "themechange" event.
 * @param {string} paint
 */
export function colour(paint) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${paint}`).trim();
}

/**
 * Fetches an address relative to the site's root, and throws an Error worded for the user.
 * @param {string} url
 * @param {RequestInit} [init]
 */
export async function request(url, init) {
  const response = await fetch(url, init).catch((error) => {
    throw init?.signal?.aborted ? error : new Error(t("shell.js.offline"));
  });
  if (!response.ok) throw refusal(response.status, await response.text());
  return response;
}

/** Keeps one request alive at a time, so that a slow answer cannot replace a later one. */
export class Latest {
  #current = new AbortController();

  /** Gives up on the request under way. */
  abort() {
    this.#current.abort();
  }

  /** Gives up on the request under way, and returns the signal for the next. */
  next() {
    this.abort();
    this.#current = new AbortController();
    return this.#current.signal;
  }
}

/**
 * Reads the reason from a failed answer, which a proxy may have written.
 * @param {number} status
 * @param {string} body
 */
export function refusal(status, body) {
  try {
    return new Error(JSON.parse(body).error);
  } catch {
    return new Error(t("shell.js.status", { status }));
  }
}

/** The parameters that every tab of a dataset shares. */
export const filterParameters = ["rank", "phase", "steps", "class", "kernel", "from", "to"];

/**
 * Gives this page's address with some parameters changed. An empty value removes one.
 * @param {Record<string, string>} changes
 * @param {string} [address]
 */
export function withParameters(changes, address = location.href) {
  const url = new URL(address);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url.href;
}

/**
 * Sends a JSON body, as request does.
 * @param {string} method
 * @param {string} url
 * @param {unknown} body
 */
export function send(method, url, body) {
  return request(url, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

/**
 * Shows an error in the view.Alert within an element, or hides it when given none.
 * A cause that is text is the command which the message asks the user to run.
 * @param {ParentNode} within
 * @param {unknown} [error]
 */
export function showAlert(within, error) {
  const alert = find("[data-alert]", HTMLElement, within);
  alert.hidden = !error;
  if (!(error instanceof Error)) return;
  const command = typeof error.cause === "string" ? error.cause : "";
  find("[data-alert-text]", HTMLElement, alert).textContent = error.message.replace(command, "");
  find(".code", HTMLElement, alert).hidden = !command;
  find("pre", HTMLElement, alert).textContent = command;
  find("[data-copy]", HTMLElement, alert).dataset.copy = command;
}
