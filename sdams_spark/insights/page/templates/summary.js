// The opening sentences, which someone can paste into a mail.

const NAMED = 3;

const themeLink = (theme, side, ...label) =>
  link({ show: "reviews", theme: theme.name, side: SIDES[side], detail: null }, label.length ? label : theme.name);
const groupLink = view => (view.isViewed ? link({ group: view.name }, view.name) : view.name);

function summary(figures) {
  const paragraphs = [[weakness(figures), level(figures), problems(figures), praise(figures)], [standing(figures), latest(figures)]]
    .map(sentences => sentences.filter(Boolean))
    .filter(sentences => sentences.length)
    .map(sentences => html("p", {}, separated(sentences, " ")));
  const asText = () => [`${title(figures)}, ${scope(figures)}`, ...paragraphs.map(each => each.textContent)].join("\n\n");
  return section("summary", "In short", button("Copy for a mail", () => copy(asText())), paragraphs);
}

const weakness = ({ domain }) => domain.doubt && "The model is weak on these reviews, so take the figures as rough.";

function level({ domain, share, reviews, rating }) {
  if (!share) return `The model could not judge any of the ${counted(reviews, "review")}.`;
  const rated = rating == null ? "" : ` The ${domain.measure.name} is ${number(rating, domain.measure.levelDigits)}.`;
  return [`Of ${counted(reviews, "review")}, about `, html("strong", {}, `${percent(share.value)} are positive`), ` (likely ${between(share)}).${rated}`];
}

function problems(figures) {
  const { domain } = figures, rows = figures.ranked(COMPLAINT).slice(0, NAMED);
  if (!rows.length) return null;
  const [{ theme, impact }] = rows, isCostly = impact?.low > 0;
  const named = rows.map((row, at) => [
    themeLink(row.theme, COMPLAINT, quoted(row.theme.name)),
    ` (${at ? "" : "complaints in "}${rate(row.count / figures.reviews)}${at ? "" : " of reviews"})`,
  ]);
  const kind = isCostly ? "costliest" : impact ? "leading" : "commonest";
  return [
    `The ${kind} ${rows.length > 1 ? "problems are" : "problem is"} `, listed(named), ".",
    isCostly && ` Without the complaints about ${quoted(theme.name)}, the ${domain.measure.name} would be an estimated ${gain(domain, impact.value)} points higher.`,
  ];
}

function praise(figures) {
  const rows = figures.ranked(PRAISE).slice(0, NAMED);
  return rows.length > 0 && ["Praise is most often for ", listed(rows.map(row => themeLink(row.theme, PRAISE, quoted(row.theme.name)))), "."];
}

function standing({ domain, view, isEveryone, isAllTime }) {
  const placed = domain.views.filter(each => each.place);
  if (!isAllTime || placed.length < 2) return null;
  if (!isEveryone) {
    const gap = { better: "and does better than the rest", worse: "and does worse than the rest" }[view.verdict];
    return view.place && `It is ${ordinal(view.place)} of ${placed.length}, ${gap ?? "with no clear gap to the rest"}.`;
  }
  const parts = [["worse", [...placed].reverse()], ["better", placed]].flatMap(([verdict, views]) => {
    const own = views.filter(each => each.verdict === verdict), named = own.slice(0, NAMED).map(groupLink);
    if (own.length > NAMED) named.push(`${own.length - NAMED} more`);
    return own.length ? [[listed(named), ` ${own.length > 1 ? "do" : "does"} ${verdict} than the rest.`]] : [];
  });
  return parts.length ? separated(parts, " ") : `None of the ${placed.length} ranked groups differs clearly from the rest.`;
}

function latest(figures) {
  if (!figures.isAllTime || !figures.canChange || !figures.share) return null;
  const story = figures.stories.find(each => each.side);
  if (!story) return noChange(figures);
  return [html("strong", {}, "The latest change: "), story.lines[0].text.replace(/^./, letter => letter.toLowerCase())];
}

/** Periods can differ clearly, and still be too few to tell a change from a wide swing. */
function noChange(figures) {
  const course = figures.course(), shares = course?.points.map(each => each.share).filter(Boolean) ?? [];
  const [lowest, highest] = [shares.sort((a, b) => a.value - b.value)[0], shares.at(-1)];
  if (!(lowest?.high < highest?.low)) return "No change over time stands out from ordinary ups and downs.";
  return `By ${course.period}, the positive share ranges from ${percent(lowest.value)} to ${percent(highest.value)}, but no one change stands out from those swings.`;
}
