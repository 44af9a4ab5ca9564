// Filters and pages the rows that are already in the document. It writes no markup.
"use strict";

const STEP = 500;
const [search, severity, failing, matched] = ["search", "severity", "failing", "matched"].map((id) =>
  document.getElementById(id),
);
const number = (value) => value.toLocaleString("en");

const lists = [...document.querySelectorAll("[data-list]")].map((element) => {
  const rows = [...element.querySelectorAll("[data-row]")];
  const limit = rows.filter((row) => !row.hasAttribute("data-off")).length;
  return { element, rows, matching: rows, limit, more: element.querySelector(".more") };
});
const rules = lists.filter((list) => list.element.dataset.rule);

function show(list) {
  const shown = new Set(list.matching.slice(0, list.limit));
  for (const row of list.rows) row.toggleAttribute("data-off", !shown.has(row));
  list.element.hidden = shown.size === 0;
  if (list.more) {
    list.more.hidden = shown.size === list.matching.length;
    list.more.firstChild.textContent = `Showing ${number(shown.size)} of ${number(list.matching.length)}.`;
  }
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const list of rules) {
    const rule = list.element.dataset;
    list.texts ??= list.rows.map((row) => `${rule.rule} ${row.textContent}`.toLowerCase());
    list.matching = list.rows.filter(
      (row, index) =>
        (!severity.value || severity.value === rule.severity) &&
        (!failing.checked || row.hasAttribute("data-fails")) &&
        words.every((word) => list.texts[index].includes(word)),
    );
    show(list);
  }
  const [found, all] = ["matching", "rows"].map((key) => rules.reduce((sum, list) => sum + list[key].length, 0));
  matched.textContent = found === all ? "" : `Filtered to ${number(found)} of ${number(all)} findings.`;
}

for (const list of lists) {
  show(list);
  list.more?.querySelector("button").addEventListener("click", () => {
    list.limit += STEP;
    show(list);
  });
}
document.querySelector(".filters")?.addEventListener("input", filter);
