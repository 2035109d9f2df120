// What `simulate` and `evaluate` show of one repository's history and sampled futures.

const SPARK_WEEKS = 26;

const isForecast = (details) => details.mean.some((mean) => mean !== null);

function weekly(details) {
  const days = details?.daily.slice(-7 * SPARK_WEEKS);
  const weeks = days && range(SPARK_WEEKS).map((week) => days.slice(7 * week, 7 * week + 7));
  return weeks?.map((week) => (week.includes(null) ? null : sum(week)));
}

function forecastFigures(data, details) {
  const span = counted(data.days, "day");
  const caption = `Each point counts the ${span} up to it.`;
  const fan = figure(
    "History and forecast",
    caption,
    chart(() => fanChart(data, details)),
  );
  if (!isForecast(details)) return [fan, similarFigure(data, details)];
  if (
    !details.examples.at(-1).length &&
    !sum(details.before) &&
    !sum(details.happened?.daily ?? [])
  ) {
    const why =
      "Nothing happened lately and hardly anything is expected, so there is no mix to show.";
    return [fan, element("footer", { class: "muted" }, why), similarFigure(data, details)];
  }
  const examples = chart(
    () => examplesChart(data, details),
    element("div", { class: "chart tall" }),
  );
  const types = chart(() => typesChart(data, details), element("div", { class: "chart tall" }));
  return [
    fan,
    pair(
      figure(
        "Mix of types",
        data.futures > 1 && "The average of the futures, and the 80% range.",
        types,
      ),
      data.futures > 1
        ? figure("Three sampled futures", `Of ${number(data.futures)}, by day.`, examples)
        : figure("Its one future", "By day.", examples),
    ),
    details.roles
      ? pair(rolesFigure(data, details), similarFigure(data, details))
      : element(
          "footer",
          { class: "muted" },
          "A baseline knows no user groups or similar repositories.",
        ),
  ];
}

function rolesFigure(data, { roles }) {
  const rows = roles
    .filter(([, expected, lately]) => expected || lately)
    .map(([role, expected, lately]) => [data.roles[role], `${expected}%`, `${lately}%`]);
  const table = plainTable(["User group", "Expected", `Last ${data.roleDays} days`], rows);
  return figure(
    "Who acts",
    "Shares of the events.",
    rows.length ? table : muted("Nobody, lately."),
  );
}

function similarFigure(data, { similar }) {
  if (!similar?.length) return null;
  const rows = similar
    .map((at) => data.details[at])
    .map((other) => [repoLink(other.repo), isForecast(other) && number(sum(other.mean))]);
  const caption = "By their names and descriptions, and the people whom they share.";
  return figure("Most similar", caption, plainTable(["Repository", "Events on average"], rows));
}
