// Sorting and searching for view.Table. Both are kept in the URL as ID.sort and ID.q.
import { find, on, withParameters } from "./page.js";

const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

/**
 * @param {HTMLTableRowElement[]} rows
 * @param {number} column
 * @param {boolean} numeric
 * @param {number} direction
 */
function sorted(rows, column, numeric, direction) {
  const keyed = rows.map((row) => {
    const cell = row.cells[column];
    return { row, text: cell?.textContent ?? "", value: Number(cell?.dataset.value) };
  });
  keyed.sort((a, b) => {
    if (!numeric) return direction * collator.compare(a.text, b.text);
    // Absent figures go last in either direction.
    return Number(Number.isNaN(a.value)) - Number(Number.isNaN(b.value)) || direction * (a.value - b.value);
  });
  return keyed.map(({ row }) => row);
}

/** @param {HTMLElement} table */
function arrange(table) {
  const parameters = new URLSearchParams(location.search);
  const body = find("tbody", HTMLTableSectionElement, table);
  const order = Number(parameters.get(`${table.id}.sort`));
  table.querySelectorAll("th").forEach((heading, column) => {
    heading.ariaSort = Math.abs(order) === column + 1 ? (order < 0 ? "descending" : "ascending") : null;
    if (heading.ariaSort) body.append(...sorted([...body.rows], column, heading.matches(".number"), Math.sign(order)));
  });

  const query = parameters.get(`${table.id}.q`) ?? "";
  const search = table.querySelector("input[type=search]");
  if (search instanceof HTMLInputElement && search.value !== query) search.value = query;
  const wanted = query.trim().toLowerCase();
  const limit = Number(table.dataset.limit) || Number.POSITIVE_INFINITY;
  let matches = 0;
  for (const row of body.rows) {
    const text = wanted && [...row.cells].map((cell) => `${cell.textContent} ${cell.dataset.tip ?? ""}`).join(" ");
    row.hidden = !text.toLowerCase().includes(wanted) || ++matches > limit;
  }
  find("[data-table-more]", HTMLElement, table).hidden = matches <= limit;
  find("[data-table-none]", HTMLElement, table).hidden = matches > 0;
}

/**
 * @param {HTMLElement} control
 * @param {(table: HTMLElement) => Record<string, string>} change
 */
function update(control, change) {
  const table = control.closest("[data-table]");
  if (!(table instanceof HTMLElement)) return;
  history.replaceState(history.state, "", withParameters(change(table)));
  arrange(table);
}

on("click", "[data-table] th button", (button) => {
  const heading = /** @type {HTMLTableCellElement} */ (button.parentElement);
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : heading.matches(".number");
  update(button, (table) => ({ [`${table.id}.sort`]: String((heading.cellIndex + 1) * (descending ? -1 : 1)) }));
});

on("input", ".table-search", (input) => {
  update(input, (table) => ({ [`${table.id}.q`]: /** @type {HTMLInputElement} */ (input).value }));
});

on("click", "[data-table-more]", (button) => {
  update(button, (table) => {
    table.dataset.limit = "0";
    return {};
  });
});

/** Applies the URL to the tables. A script that puts in a new table calls it again. */
export function arrangeTables() {
  for (const table of document.querySelectorAll("[data-table]")) {
    if (table instanceof HTMLElement && location.search.includes(`${table.id}.`)) arrange(table);
  }
}

arrangeTables();
