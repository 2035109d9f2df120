// The table of repositories: search, filters, sorting and pages.
// Only one page is ever in the document.

const PAGE_ROWS = 20;
const NAMES = new Intl.Collator("en", { numeric: true });

// - A column has a `title` and a `cell(row)`, and perhaps a `note`, a `class` and a `value(row)` to
//   sort by.
// - `filters` maps a name to a label and a test of a row. `choices`, which maps a value to its
//   label, takes their place in a table whose cells read the choice themselves.
// - `wordsOf(row)` gives more text to search.
// - In their first order, the rows of each `groupOf(row)` stand under its `groupHeading(group)`.
function showTable(rows, columns, { filters = {}, choices, wordsOf, groupOf, groupHeading } = {}) {
  const searched = rows.map((row) =>
    present([row.repo, row.description, row.language, wordsOf?.(row)])
      .join("\n")
      .toLowerCase(),
  );
  const headings = columns.map(heading);
  const body = element("tbody");
  let sorting = null;
  let found = [];
  let first = 0;

  function heading(column) {
    const title = column.value ? element("button", {}, column.title) : column.title;
    const note = column.note && small(column.note);
    const cell = element("th", { class: column.class ?? "" }, title, note);
    const isNumber = Boolean(column.class?.includes("number"));
    if (column.value) {
      cell.addEventListener("click", () =>
        sort({ column, descending: sorting?.column === column ? !sorting.descending : isNumber }),
      );
    }
    return cell;
  }

  function sort(chosen) {
    sorting = chosen;
    const direction = sorting?.descending ? "descending" : "ascending";
    headings.forEach((cell, at) => {
      cell.ariaSort = columns[at] === sorting?.column ? direction : null;
    });
    byId("first-order").hidden = Boolean(sorting);
    byId("chosen-order").hidden = !sorting;
    byId("chosen-order").firstChild.textContent =
      `Sorted by “${sorting?.column.title}”, ${direction}.`;
    search();
  }

  function search() {
    const words = byId("search").value.split(/\s+/).map(plainName);
    const wanted = filters[byId("show").value]?.[1] ?? (() => true);
    found = rows.filter((row, at) => wanted(row) && words.every((w) => searched[at].includes(w)));
    if (sorting) found = sorted(found, sorting.column.value, sorting.descending);
    turn(0);
  }

  function turn(to) {
    first = to;
    const page = found.slice(first, first + PAGE_ROWS);
    const lines = page.map((row, at) => {
      const group = !sorting && groupOf?.(row);
      const isFirstOfGroup = group && (!at || group !== groupOf(page[at - 1]));
      const cells = columns.map((c) => element("td", { class: c.class ?? "" }, c.cell(row)));
      return [
        isFirstOfGroup &&
          element("tr", {}, element("th", { colspan: columns.length }, groupHeading(group))),
        element("tr", {}, cells),
      ];
    });
    body.replaceChildren(...present(lines));
    byId("count").textContent = page.length
      ? `${interval(first + 1, first + page.length)} of ${number(found.length)}`
      : "No repository matches.";
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + PAGE_ROWS >= found.length;
  }

  offerChoices(choices ?? filterLabels(rows, filters), search);
  byId("table").append(element("thead", {}, element("tr", {}, headings)), body);
  byId("search").addEventListener("input", search);
  byId("chosen-order").lastChild.addEventListener("click", () => sort(null));
  byId("previous").addEventListener("click", () => turn(first - PAGE_ROWS));
  byId("next").addEventListener("click", () => turn(first + PAGE_ROWS));
  search();
}

// Unknown values come last in either direction.
function sorted(rows, valueOf, descending) {
  const compare = (a, b) => (typeof a === "string" ? NAMES.compare(a, b) : a - b);
  const known = rows.filter((row) => valueOf(row) != null);
  known.sort((a, b) => (descending ? -1 : 1) * compare(valueOf(a), valueOf(b)));
  return known.concat(rows.filter((row) => valueOf(row) == null));
}

// A filter that no row passes is not offered.
function filterLabels(rows, filters) {
  const labels = { all: `All (${number(rows.length)})` };
  for (const [name, [label, wanted]] of Object.entries(filters)) {
    const count = rows.filter(wanted).length;
    if (count) labels[name] = `${label} (${number(count)})`;
  }
  return labels;
}

function offerChoices(labels, apply) {
  const select = byId("show");
  select.append(...Object.entries(labels).map(([value, label]) => new Option(label, value)));
  select.hidden = select.length < 2;
  select.addEventListener("change", apply);
  for (const link of document.querySelectorAll("[data-show]")) {
    link.addEventListener("click", () => {
      select.value = link.dataset.show;
      byId("search").value = "";
      apply();
    });
  }
}

const repoColumn = {
  title: "Repository",
  value: (row) => row.repo,
  cell: (row) => [
    repoLink(row.repo),
    row.description && small(element("span", { class: "clipped" }, row.description)),
  ],
};
