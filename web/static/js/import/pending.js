// The page of a dataset that is still importing becomes the page that was asked for.
import { find } from "../page.js";
import { Job } from "./job.js";

const root = find("[data-pending]", HTMLElement);
if (await new Job(root).run("", async () => root.dataset.pending ?? "")) location.reload();
else if (find("[data-alert]", HTMLElement, root).hidden) location.assign("./");
