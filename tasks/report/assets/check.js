// The page of `check`.

const PACKAGES_SHOWN = 4;

loadData().then((data) => {
  const isIndirect = (row) => row.direct === false;
  showWatchlist(data, {
    filters: {
      new: ["Newly at risk", (row) => row.newly_at_risk],
      direct: ["Direct dependencies", (row) => row.direct],
      accepted: ["Accepted", (row) => row.accepted],
      stale: ["Stale or missing data", (row) => row.data_problem],
    },
    tags: (row) => [
      row.newly_at_risk && "newly at risk",
      row.accepted && "accepted",
      row.data_problem && "stale data",
      isIndirect(row) && "indirect",
    ],
    remarks: (row) => [packagesLine(row), checkRemarks(row)],
    words: (row) => [pluck(row.packages, "name"), row.url && plainName(row.url)],
    figures: (row) => [packagesFigure(row), muted(hostFacts(row))],
    notes: checkRemarks,
  });
});

function packagesLine(row) {
  const names = [...new Set(pluck(row.packages, "name"))].filter((name) => name !== row.repo);
  const more = names.length - PACKAGES_SHOWN;
  const rest = more > 0 ? ` and ${number(more)} more` : "";
  return names.length > 0 && `Used as ${names.slice(0, PACKAGES_SHOWN).join(", ")}${rest}.`;
}

function checkRemarks({ accepted, moved_to: movedTo, ...row }) {
  return [
    row.data_problem !== row.reason && row.data_problem,
    movedTo && `It has moved to ${movedTo}.`,
    accepted && `Accepted until ${dayText(accepted.expires)}: ${accepted.reason}`,
  ];
}

const hostFacts = (row) =>
  row.stars !== null &&
  `On GitHub it has ${counted(row.stars, "star")} and ${counted(row.open_issues, "open issue")}.`;

function packagesFigure({ packages }) {
  if (!packages.length) return null;
  const rows = packages.map(({ name, version, direct, files }) => [
    [name, small(files.join(", "))],
    version,
    direct !== null && (direct ? "direct" : "indirect"),
  ]);
  const caption = "Your dependencies that are developed here.";
  return figure("Packages", caption, plainTable(["Package", "Version", "Used"], rows));
}
