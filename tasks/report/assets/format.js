// Numbers and dates in words. Dates are ISO strings, in UTC.

const DAY_MS = 86_400_000;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const range = (count, first = 0) => Array.from({ length: count }, (_, at) => first + at);
const shifted = (day, days) => new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
const dayText = (day) => (day ? new Date(day).toUTCString().slice(5, 16).replace(/^0/, "") : "");
const capitalized = (text) => text[0].toUpperCase() + text.slice(1);

// Keeps both ends, since names often begin alike.
const shortened = (text, most) =>
  text.length > most ? `${text.slice(0, most - 5)}…${text.slice(-4)}` : text;

// A repository's name in lower case, from that name or from an address in the repository.
function plainName(text) {
  const name = text.trim().toLowerCase();
  const onGitHub = name.match(/github\.com[:/]([^/]+\/[^/?#]+)/)?.[1];
  return (onGitHub ?? name.replace(/^[a-z+]+:\/\//, "")).replace(/(\.git)?\/?$/, "");
}

function number(value) {
  if (value > 0 && value < 0.05) return "<0.1";
  const maximumFractionDigits = Math.abs(value) < 10 ? 1 : 0;
  return value == null ? "" : value.toLocaleString("en", { maximumFractionDigits });
}

const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const interval = (low, high) => (low == null ? "" : `${number(low)} to ${number(high)}`);

const percent = (share) => `${Math.round(100 * share)}%`;

function chance(share) {
  if (share == null) return "";
  return share < 0.005 ? "<1%" : share >= 0.995 ? ">99%" : percent(share);
}

// Worked out on opening, since a report may be read long after it was made.
for (const node of document.querySelectorAll(".age")) {
  const age = Math.floor((Date.now() - Date.parse(node.dataset.origin)) / DAY_MS);
  if (age < 1) continue;
  node.before(" · ");
  node.append(`the data is ${counted(age, "day")} old`);
  node.classList.toggle("old", age > 7);
}
