// The page of `simulate`.

loadData().then((data) => {
  const span = counted(data.days, "day");
  const [detailsOf, actionsOf] = [data.details, data.actions].map((rows) => byRepo(rows));
  const events = {
    title: "Events",
    note: `next ${span}`,
    class: "number",
    // The mean orders those whose medians are equal.
    value: (row) => (row.mean === null ? null : row.q50 + row.mean / (1 + row.mean)),
    cell: (row) => [number(row.q50), data.futures > 1 && small(rangeText(row))],
  };
  fillSparklines((repo) => weekly(detailsOf(repo)));
  showWatchlist(data, {
    columns: [events],
    filters: {
      slowing: ["Slowing down", (row) => row.state === "slowing down"],
      alarm: ["Surge or drop", (row) => row.alarm],
      changed: ["Forecast changed", (row) => row.change],
    },
    tags: (row) => [row.alarm, row.change && `forecast ${row.change}`],
    remarks: (row) => row.news,
    notes: (row) => row.news,
    figures: (row) => {
      const details = detailsOf(row.repo);
      const hasHistory = row.p_quiet !== null || row.last_development;
      return [
        row.mean !== null && [
          element("h3", {}, `The next ${span}`),
          cards(forecastCards(data, row)),
        ],
        actionsFigure(data, actionsOf(row.repo)),
        details ? forecastFigures(data, details) : hasHistory && muted(NO_CHARTS),
      ];
    },
  });
});

// "0 to 0" would hide that some of the futures have events.
function rangeText({ mean, q10, q90, p_quiet: quiet }) {
  return q90 === 0 && mean > 0 ? `${chance(1 - quiet)} chance of any` : interval(q10, q90);
}

function actionsFigure(data, actions) {
  if (!actions) return null;
  const hasRange = data.futures > 1;
  const rows = actions.quantities.map(({ quantity, q10, q50, q90 }) =>
    present([quantity, number(q50), hasRange && (q10 || q90 ? interval(q10, q90) : "rarely any")]),
  );
  const table = plainTable(present(["What", "Median", hasRange && "80% range"]), rows);
  const caption = "These were not tried on the past here; evaluate scores them.";
  return figure("Issues and pull requests", caption, table);
}

function forecastCards(data, row) {
  const ownPace = `its recent pace gives ${number(row.baseline)}`;
  if (data.futures === 1) return card(number(row.q50), `events; ${ownPace}`);
  return [
    card(number(row.q50), "events in the median future, which the chart shows"),
    row.q90 > 0
      ? card(interval(row.q10, row.q90), "events in 8 of 10 futures")
      : card(percent(1 - row.p_quiet), "of the futures have any event"),
    card(number(row.mean), `events on average over all futures; ${ownPace}`),
  ];
}
