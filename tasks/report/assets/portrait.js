// What `simulate` and `evaluate` show of one repository's history and sampled futures.

const TYPE_COLOURS = {
  CommitCommentEvent: "#a9744f",
  CreateEvent: "#8d9a2b",
  DeleteEvent: "#8b93a1",
  ForkEvent: "#3ba7d6",
  IssueCommentEvent: "#5b7fe0",
  IssuesEvent: "#dd5a68",
  PullRequestEvent: "#1fa187",
  PullRequestReviewCommentEvent: "#d877b5",
  PushEvent: "#9660d1",
  WatchEvent: "#e8a72b",
};
const SPARK_WEEKS = 26;

const about = (row) => muted([row.description, row.language && `Written in ${row.language}`].filter(Boolean).join(" · "));
const isForecast = (portrait) => portrait.mean.some((mean) => mean !== null);

function weekly(portrait) {
  const days = portrait?.daily.slice(-7 * SPARK_WEEKS);
  const weeks = days && range(SPARK_WEEKS).map((week) => days.slice(7 * week, 7 * week + 7));
  return weeks?.map((week) => (week.includes(null) ? null : sum(week)));
}

function portraitFigures(data, portrait) {
  const span = counted(data.days, "day");
  const caption = `Each point counts the ${span} up to it.`;
  const fan = figure("History and forecast", caption, chart(() => fanChart(data, portrait)));
  if (!isForecast(portrait)) return [fan, similarFigure(data, portrait)];
  const examples = chart(() => examplesChart(data, portrait), element("div", { class: "chart tall" }));
  const types = chart(() => typesChart(data, portrait), element("div", { class: "chart tall" }));
  return [
    fan,
    pair(
      figure("Mix of types", data.futures > 1 && "The mean and the 80% interval.", types),
      data.futures > 1
        ? figure("Three sampled futures", `Of ${number(data.futures)}, by day.`, examples)
        : figure("Its one future", "By day.", examples),
    ),
    portrait.roles
      ? pair(rolesFigure(data, portrait), similarFigure(data, portrait))
      : element("footer", { class: "muted" }, "A baseline knows no user groups or similar repositories."),
  ];
}

// Totals over a moving window as long as the forecast's, so the fan ends on the forecast itself.
function fanChart(data, { daily, partial, fan, happened, ...portrait }) {
  const dayOf = (at) => shifted(data.origin, at - daily.length);
  const windowEnding = (at) => daily.slice(at - data.days + 1, at + 1);
  const unsure = new Set([...partial, ...range(daily.length).filter((at) => daily[at] === null)]);
  const isWhole = (at) => range(data.days, at - data.days + 1).every((day) => !unsure.has(day));
  // A phone shows less of the past, to leave room for the fan.
  const shown = Math.min(daily.length - data.days + 1, innerWidth > 640 ? Infinity : 30 + 3 * data.days);
  const past = range(shown, daily.length - shown);
  const totals = past.map((at) => (daily[at] === null ? null : sum(windowEnding(at))));
  const whole = totals.map((total, at) => (isWhole(past[at]) ? total : null));
  const traces = [line("observed", past.map(dayOf), whole, colour("ink"))];
  if (totals.some((total, at) => total !== whole[at])) {
    const lower = totals.map((total, at) => ([-1, 0, 1].some((d) => whole[at + d] === null) ? total : null));
    traces.push(line("at least: partly unobserved", past.map(dayOf), lower, colour("muted"), { dash: "dot" }));
  }

  const ahead = range(data.days + 1, daily.length - 1);
  const x = ahead.map(dayOf);
  const continued = (soFar) => ahead.map((at, step) => sum(windowEnding(at)) + (soFar[step - 1] ?? 0));
  if (isForecast(portrait)) {
    const [q10, q25, q50, q75, q90] = fan.map(continued);
    if (data.futures > 1) {
      traces.push(...band("80% interval", x, q10, q90, 0.18), ...band("50% interval", x, q25, q75, 0.3));
    }
    traces.push(line(data.futures > 1 ? "median" : "forecast", x, q50, colour("accent")));
  }
  if (happened) {
    const soFar = happened.map((_, at) => sum(happened.slice(0, at + 1)));
    traces.push(line("what happened", x, continued(soFar), PALETTE[0]));
  }
  const highest = Math.max(3, ...traces.flatMap((trace) => trace.y));
  const xaxis = { type: "date", range: [dayOf(past[0]), x.at(-1)], hoverformat: "%e %b %Y" };
  const yaxis = { range: [-0.02 * highest, 1.05 * highest], title: { text: "events" } };
  return [traces, { xaxis, yaxis, showlegend: true, shapes: [verticalGuide(x[0])] }];
}

function typesChart(data, { mean, q10, q90, before }) {
  const kinds = range(mean.length).filter((kind) => mean[kind] !== null);
  kinds.sort((a, b) => mean[b] - mean[a] || before[b] - before[a]);
  const y = kinds.map((kind) => data.typeWords[data.types[kind]]);
  const bars = (name, values, color) => ({
    type: "bar",
    orientation: "h",
    name,
    y,
    x: kinds.map((kind) => values[kind]),
    marker: { color },
  });
  const expected = {
    ...bars("expected", mean, faint("accent", 0.75)),
    text: kinds.map((kind) => `${number(mean[kind])} (${interval(q10[kind], q90[kind])})`),
    textposition: "none",
    hovertemplate: "%{text}",
    error_x: {
      visible: data.futures > 1,
      array: kinds.map((kind) => q90[kind] - mean[kind]),
      arrayminus: kinds.map((kind) => mean[kind] - q10[kind]),
      color: colour("ink"),
      thickness: 1,
      width: 3,
    },
  };
  const earlier = bars(`the ${counted(data.days, "day")} before`, before, faint("muted", 0.45));
  const xaxis = { showgrid: true, rangemode: "nonnegative" };
  const yaxis = { autorange: "reversed", showgrid: false, ticksuffix: " " };
  return [[expected, earlier], { hovermode: "y unified", bargap: 0.3, xaxis, yaxis }];
}

function examplesChart(data, { examples }) {
  const names = data.futures > 1 ? ["Quiet", "Typical", "Busy"] : ["In all"];
  const x = range(data.days).map((day) => shifted(data.origin, day));
  const counts = examples.map((triples) => {
    const byType = data.types.map(() => x.map(() => 0));
    for (let at = 0; at < triples.length; at += 3) byType[triples[at + 1]][triples[at]] = triples[at + 2];
    return byType;
  });
  const kinds = range(data.types.length).filter((kind) => counts.some((c) => sum(c[kind])));
  const dayTotals = counts.flatMap((byType) => x.map((_, day) => sum(byType.map((c) => c[day]))));
  const highest = Math.max(2, ...dayTotals);
  const ends = [`${shifted(x[0], -1)} 12:00`, `${x.at(-1)} 12:00`];
  const xaxis = { type: "date", range: ends, anchor: `y${names.length}`.replace("1", ""), tickformat: "%e %b", nticks: 6 };
  const layout = { barmode: "stack", annotations: [], xaxis };
  layout.legend = { ...themed().legend, y: 1.02 };

  const traces = names.flatMap((name, row) => {
    const [axis, top] = [row ? row + 1 : "", 1 - row / names.length - 0.07];
    const scale = { domain: [Math.max(0, top - 1 / names.length + 0.1), top], range: [0, highest], nticks: 3 };
    layout[`yaxis${axis}`] = { ...themed().yaxis, ...scale };
    const text = `${name}: ${counted(sum(counts[row].map(sum)), "event")}`;
    const place = { xref: "paper", yref: "paper", x: 0, y: top, xanchor: "left", yanchor: "bottom" };
    layout.annotations.push({ text, ...place, showarrow: false, font: { color: colour("ink") } });
    const bars = kinds.map((kind) => {
      const [label, color] = [data.typeWords, TYPE_COLOURS].map((of) => of[data.types[kind]]);
      const legend = { name: label, legendgroup: label, showlegend: row === 0 };
      return { type: "bar", x, y: counts[row][kind], marker: { color }, ...legend };
    });
    const nothing = { type: "bar", x, y: x.map(() => 0), showlegend: false, hoverinfo: "skip" };
    return (bars.length ? bars : [nothing]).map((trace) => ({ ...trace, yaxis: `y${axis}` }));
  });
  return [traces, layout];
}

function rolesFigure(data, { roles }) {
  const rows = roles
    .filter(([, expected, lately]) => expected || lately)
    .map(([role, expected, lately]) => [data.roles[role], `${expected}%`, `${lately}%`]);
  const table = plainTable(["User group", "Expected", `Last ${data.roleDays} days`], rows);
  return figure("Who acts", "Shares of the events.", rows.length ? table : muted("Nobody, lately."));
}

function similarFigure(data, { similar }) {
  if (!similar?.length) return null;
  const rows = similar
    .map((at) => data.portraits[at])
    .map((other) => [repoLink(other.repo), isForecast(other) && number(sum(other.mean))]);
  const caption = "As the model sees them, from their descriptions and their links.";
  return figure("Most similar", caption, plainTable(["Repository", "Events expected"], rows));
}
