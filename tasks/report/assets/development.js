// Years of a repository's development, and the people who did it.

const NAME_LENGTH = 18;

function developmentFigures(development, maintainers) {
  if (!development?.days.some((days) => days !== null)) return null;
  const people = development.people ?? [];
  const node = element("div", { class: "chart", style: `height: ${220 + 22 * people.length}px` });
  const caption = present([
    "Days with development, in each month.",
    people.length ? "Its main people are below." : "The source does not say by whom.",
    development.days.includes(null) && "Grey months were not observed.",
  ]);
  const rows = maintainers.map((row) => [
    row.person,
    number(row.days),
    percent(row.share),
    dayText(row.last_seen),
  ]);
  return [
    figure(
      "Development",
      caption.join(" "),
      chart(() => developmentChart(development, people), node),
    ),
    rows.length > 0 &&
      figure(
        "Maintainers",
        "Those who developed it on three days of the last year, or who did half of the work between them.",
        plainTable(["Person", "Days", "Share", "Last seen"], rows),
      ),
  ];
}

function developmentChart({ first_month: firstMonth, days }, people) {
  const dayOf = (month, day) => {
    const date = new Date(firstMonth);
    date.setUTCMonth(date.getUTCMonth() + month, day);
    return date.toISOString().slice(0, 10);
  };
  const middle = (month) => dayOf(month, 15);
  const x = range(days.length).map(middle);
  const highest = Math.max(4, ...days);
  const bars = (name, y, color) => ({ type: "bar", name, x, y, marker: { color } });
  const unobserved = days.map((count) => (count === null ? highest : null));
  const traces = [
    { ...bars("not observed", unobserved, faint("muted", 0.2)), hovertemplate: " " },
    bars("days", days, colour("accent")),
    ...people.map((person, row) => ({
      name: literal(person.person),
      x: person.months.map(middle),
      y: person.months.map(() => row),
      customdata: person.days,
      yaxis: "y2",
      mode: "markers",
      marker: {
        color: PALETTE[row],
        size: person.days.map((count) => 4 + 8 * Math.sqrt(count / highest)),
        line: { width: 0 },
      },
      hovertemplate: "%{customdata} days",
    })),
  ];
  // A young repository gets a year, so that its few bars are not stretched.
  const ends = [dayOf(Math.min(0, days.length - 12), 1), dayOf(days.length, 1)];
  const split = (22 * people.length) / (190 + 22 * people.length);
  const layout = {
    barmode: "overlay",
    showlegend: false,
    xaxis: { type: "date", range: ends, hoverformat: "%b %Y", anchor: people.length ? "y2" : "y" },
    yaxis: { domain: [split && split + 0.04, 1], range: [0, highest], nticks: 4 },
    yaxis2: {
      ...themed().yaxis,
      domain: [0, split || 1],
      range: [people.length - 0.5, -0.5],
      tickvals: range(people.length),
      ticktext: people.map(({ person }) =>
        literal(shortened(person, isPhone() ? 12 : NAME_LENGTH)),
      ),
    },
  };
  return [traces, layout];
}
