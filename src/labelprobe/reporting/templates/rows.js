"use strict";
// Searches, sorts and filters the table of rows. It only moves the rows that the page has, and writes no markup.
const byId = (id) => document.getElementById(id);
const table = byId("row-table");
const body = table.tBodies[0];
const atOnce = Number(table.dataset.atOnce);
const headings = [...table.tHead.rows[0].cells];
const menus = [...document.querySelectorAll("#filters select[data-column]")];
const collator = new Intl.Collator(undefined, { numeric: true });

// Without case, accents or niqqud.
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const valueOf = (cell) => (cell.firstChild?.nodeType === Node.TEXT_NODE ? cell.firstChild.data : "");

const rows = [...body.rows, ...(byId("later-rows")?.content.children ?? [])].map((element) => ({
  element,
  marks: element.dataset.marks.split(" "),
  values: [...element.cells].map(valueOf),
}));
let limit = atOnce;

function matching() {
  const words = folded(byId("search").value).split(/\s+/).filter(Boolean);
  const mark = byId("show")?.value;
  const chosen = menus.filter((menu) => menu.value);
  return rows.filter((row) => {
    if (mark && !row.marks.includes(mark)) return false;
    if (chosen.some((menu) => `=${row.values[menu.dataset.column]}` !== menu.value)) return false;
    if (!words.length) return true;
    row.searched ??= folded(row.values.filter((_, column) => isSearched(row, column)).join("\n"));
    return words.every((word) => row.searched.includes(word));
  });
}

function isSearched(row, column) {
  return row.element.cells[column].matches(".text, .id");
}

function draw() {
  const found = matching();
  body.replaceChildren(...found.slice(0, limit).map((row) => row.element));
  const [some, all] = [found, rows].map((list) => list.length.toLocaleString("en"));
  const shown = found.length > limit ? ` The first ${limit.toLocaleString("en")} are shown.` : "";
  byId("count").textContent = `${some} of ${all} rows match.${shown}`;
  byId("more").hidden = found.length <= limit;
}

function sortBy(heading) {
  const column = heading.cellIndex;
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of headings) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const probability = (row) => Number(row.element.cells[column].firstElementChild?.textContent ?? 0);
  rows.sort(
    (one, other) =>
      sign * (collator.compare(one.values[column], other.values[column]) || probability(one) - probability(other)),
  );
  draw();
}

for (const heading of headings) heading.addEventListener("click", () => sortBy(heading));
byId("filters").addEventListener("input", () => {
  limit = atOnce;
  draw();
});
byId("more").addEventListener("click", () => {
  limit += 4 * atOnce;
  draw();
});
byId("filters").hidden = false;
draw();
