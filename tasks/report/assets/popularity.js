// The page of `popularity`.

loadData().then((data) => {
  const detailsOf = byRepo(data.details);
  const chosenSignal = () => byId("show").value;
  const periodColumn = (period, at) => ({
    title: capitalized(period),
    class: at === 0 || at === data.periods.length - 1 ? "number" : "number wide",
    value: (row) => expectation(row, chosenSignal(), period)?.forecast,
    cell: (row) => expectationCell(expectation(row, chosenSignal(), period)),
  });
  const lastYear = {
    title: "Last year",
    note: `by ${data.binDays} days`,
    class: "wide",
    cell: (row) =>
      sparkline(detailsOf(row.repo)?.happened[data.signals.indexOf(chosenSignal())].slice(-36)),
  };
  const choices = Object.fromEntries(data.signals.map((signal) => [signal, capitalized(signal)]));
  showTable(data.repos, [repoColumn, lastYear, ...data.periods.map(periodColumn)], { choices });

  for (const [name, describe] of Object.entries(MODEL_CHARTS)) {
    for (const signal of data.signals) {
      const node = byId(`${name}-${signal}`);
      if (node) chart(() => describe(data, signal), node);
    }
  }
  drawCharts();

  showOnRequest(data.repos, (row) => {
    const details = detailsOf(row.repo);
    return [
      !row.scored && muted("It is not among the top repositories, so it was not backtested."),
      row.expected ? totalsFigure(data, row) : element("p", {}, "It has no forecast."),
      details ? seriesFigures(data, details, row.scored) : muted(NO_CHARTS),
    ];
  });
});

const expectation = (row, signal, period) => where(row.expected ?? [], { signal, period })[0];

function expectationCell(expected) {
  if (!expected) return small("no forecast");
  const bounds = expected.q90 ? interval(expected.q10, expected.q90) : "rarely any";
  return [number(expected.forecast), small(bounds), expected.fallback && small("fallback")];
}

function totalsFigure(data, row) {
  const lines = data.periods.map((period) => [
    capitalized(period),
    ...data.signals.map((signal) => expectationCell(expectation(row, signal, period))),
  ]);
  const table = plainTable(["", ...data.signals.map((signal) => `New ${signal}`)], lines);
  const milestones = where(data.milestones, { repo: row.repo }).map(milestoneText);
  return figure("What to expect", "The median, above its 80% range.", [
    table,
    milestones.map(muted),
  ]);
}

function milestoneText({ signal, current, milestone, day, day_q10: earliest, day_q90: latest }) {
  const when = day ? `around ${dayText(day)}` : "in over a year";
  const bounds = earliest ? ` (${dayText(earliest)} to ${dayText(latest) || "over a year"})` : "";
  return `It has ${number(current)} ${signal}, and should reach ${number(milestone)} ${when}${bounds}.`;
}

function seriesFigures(data, details, isScored) {
  const figures = (signals, title, caption, describe) =>
    pair(
      signals.map((signal) => {
        const node = chart(() => describe(data, details, signal));
        return figure(`${capitalized(signal)} ${title}`, caption, node);
      }),
    );
  const isForecast = (signal) =>
    where(details.forecasts ?? [], { signal }).some((series) => series.points.bin.includes(0));
  const unseen = data.signals.filter((signal) => !isForecast(signal)).join(" and ");
  const tried = "Each bin as forecast just before it. Choose a model's name to show or hide it.";
  return [
    figures(
      data.signals.filter(isForecast),
      "to come",
      `In bins of ${data.binDays} days.`,
      futureChart,
    ),
    unseen && element("footer", { class: "muted" }, `Its ${unseen} have no forecast by bin.`),
    isScored && figures(data.signals, "in the backtest", tried, backtestChart),
  ];
}
