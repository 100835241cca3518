// Shows one import, from the first byte sent until its dataset is ready.
import { quantity } from "../format.js";
import { find, refusal, request, showAlert, t } from "../page.js";

export class Job {
  busy = false;
  #cancelled = new AbortController();

  /** @param {HTMLElement} root holds the job's panel and an alert */
  constructor(root) {
    this.root = root;
    this.panel = find("[data-job]", HTMLElement, root);
    find("[data-job-cancel]", HTMLElement, root).addEventListener("click", () => this.#cancelled.abort());
  }

  /**
   * Runs an import. What fails or is cancelled leaves no dataset behind.
   * @param {string} name
   * @param {() => Promise<string>} start gives the dataset's id
   * @returns {Promise<string | undefined>} the id, if the dataset became ready
   */
  async run(name, start) {
    if (this.busy) return undefined;
    this.#cancelled = new AbortController();
    this.#setBusy(true);
    showAlert(this.root);
    find("[data-job-name]", HTMLElement, this.panel).textContent = name;
    this.#show(t("stage.queued"));
    this.panel.scrollIntoView({ block: "nearest" });
    try {
      return await this.#follow(await start());
    } catch (error) {
      if (!this.#cancelled.signal.aborted) showAlert(this.root, error);
      return undefined;
    } finally {
      this.#setBusy(false);
    }
  }

  /**
   * Uploads files as one dataset. Only XMLHttpRequest tells how much has been sent.
   * @param {Map<string, File>} files by relative path
   * @returns {Promise<string>}
   */
  upload(files) {
    const { signal } = this.#cancelled;
    signal.throwIfAborted();
    const body = new FormData();
    for (const [path, file] of files) body.append("file", file, path);
    const exchange = new XMLHttpRequest();
    /** @param {Event} event */
    const warn = (event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    signal.addEventListener("abort", () => exchange.abort());
    exchange.upload.onprogress = (event) => this.#show(t("import.js.uploading"), event.loaded, event.total);
    exchange.open("POST", "api/datasets");
    exchange.send(body);
    return new Promise((resolve, reject) => {
      exchange.onloadend = () => {
        removeEventListener("beforeunload", warn);
        const { status, responseText } = exchange;
        if (status === 202) resolve(JSON.parse(responseText).id);
        else reject(status ? refusal(status, responseText) : new Error(t("import.js.broken")));
      };
    });
  }

  /** @param {string} id */
  async #follow(id) {
    const url = `api/datasets/${id}`;
    for (let pause = 20; ; pause = Math.min(pause * 1.5, 200)) {
      const { state, error, reasons, progress } = await (await request(url)).json();
      if (state === "failed" || this.#cancelled.signal.aborted) {
        await request(url, { method: "DELETE" });
        throw new Error(error, { cause: reasons?.[0].args?.command });
      }
      if (state === "ready") return id;
      this.#show(t(`stage.${progress.stage}`), progress.done_bytes, progress.total_bytes);
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  /** @param {boolean} busy */
  #setBusy(busy) {
    this.busy = busy;
    this.panel.hidden = !busy;
  }

  /** @param {string} stage */
  #show(stage, done = 0, total = 0) {
    const status = find("[data-job-stage]", HTMLElement, this.panel);
    // A screen reader announces every write.
    if (status.textContent !== stage) status.textContent = stage;
    const bytes = total ? `${quantity(done, "B")} / ${quantity(total, "B")}` : "";
    find("[data-job-bytes]", HTMLElement, this.panel).textContent = bytes;
    const bar = find("progress", HTMLProgressElement, this.panel);
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
  }
}
