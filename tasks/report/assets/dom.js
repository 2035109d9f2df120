// Builds elements. Strings become text nodes, so no name is ever read as markup.

const byId = (id) => document.getElementById(id);

function element(tag, attributes = {}, ...children) {
  const node = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...present(children));
  return node;
}

const present = (nodes) => nodes.flat(Infinity).filter((node) => node || node === 0);
const small = (text) => text && element("small", {}, text);
const muted = (text) => text && element("p", { class: "muted" }, text);
const tag = (word) => word && element("span", { class: "tag", "data-tone": word }, word);
const pair = (...halves) => element("div", { class: "pair" }, halves);

function repoLink(repo) {
  const breakable = repo.split("/").map((part, at) => (at ? ["/", element("wbr"), part] : part));
  return element("a", { class: "repo", href: `#repo=${encodeURIComponent(repo)}` }, breakable);
}

const card = (figure, label) =>
  element("div", { class: "card" }, element("b", {}, figure), element("span", {}, label));

const cards = (...all) => element("div", { class: "cards" }, all);

const about = (row) =>
  muted(present([row.description, row.language && `Written in ${row.language}`]).join(" · "));

function figure(title, caption, content) {
  const words = [element("b", {}, title), " ", element("span", { class: "muted" }, caption)];
  return element("figure", {}, element("figcaption", {}, words), content);
}

// The first column is words, and the others are numbers.
function plainTable(headings, rows) {
  const line = (cell, values) =>
    element(
      "tr",
      {},
      values.map((value, at) => element(cell, at ? { class: "number" } : {}, value)),
    );
  const body = rows.map((row) => line("td", row));
  return element(
    "table",
    {},
    element("thead", {}, line("th", headings)),
    element("tbody", {}, body),
  );
}

// A bar for each value. A zero is a dot, and a null leaves a hole.
function sparkline(values) {
  if (!values?.some((value) => value !== null)) return "";
  const highest = Math.max(5, ...values);
  const steps = values.map((value, at) =>
    value === null ? "" : `M${(120 * (at + 0.5)) / values.length} 25v${(-24 * value) / highest}`,
  );
  const path = element("path", { d: steps.join("") });
  return element("svg", { class: "spark", viewBox: "0 0 120 26", "aria-hidden": true }, path);
}

function fillSparklines(valuesOf) {
  for (const cell of document.querySelectorAll("[data-spark]")) {
    cell.append(sparkline(valuesOf(cell.dataset.spark)));
  }
}
