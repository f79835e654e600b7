// The opening sentences, which someone can paste into a mail. Each number is in a table below too.

const NAMED = 3;

function summary(figures) {
  const paragraphs = [[weakness(figures), level(figures), ...campaigns(figures)], [problems(figures), praise(figures)], [standing(figures), largestChange(figures)]]
    .map(sentences => sentences.filter(Boolean))
    .filter(sentences => sentences.length)
    .map(sentences => html("p", {}, separated(sentences, " ")));
  const asText = () => [`${title(figures)}, ${scope(figures)}`, ...paragraphs.map(each => each.textContent)].join("\n\n");
  return section("summary", "In short", button("Copy for a mail", () => copy(asText())), paragraphs);
}

const weakness = ({ domain }) => domain.doubt && "These figures are in doubt, so take them as rough.";
const orMore = names => listed(names.length > NAMED + 1 ? [...names.slice(0, NAMED), `${names.length - NAMED} more`] : names);

function level(figures) {
  const { domain, share, reviews, judged, rated } = figures;
  if (!share) return `The model could not judge any of the ${counted(reviews, "review")}.`;
  const among = [listLink(figures, null, null, counted(reviews, "review")), judged < reviews && `, ${number(judged)} could be judged. Of those`];
  const headline = ["Of ", among, ", ", html("strong", {}, listLink(figures, null, PRAISE, percent(share.value)), " are positive")];
  const mean = figures.rating == null ? "" : ` The ${domain.measure.name} is ${meanRating(figures)}.`;
  const byRatings = `by the ratings in ${content.ratingColumns.map(quoted).join(" and ")}`;
  if (rated === judged) return [headline, `, ${byRatings}.${mean}`];
  const source = rated ? `${byRatings} for ${number(rated)} of them, and by the model for the rest` : "by the model";
  const estimate = codedShare(figures);
  const check = estimate
    ? `From ${codedRows(domain)}, an estimate of the ${domain.coded.coder ? "share that it would find" : "true share"} is ${percent(estimate.value)} (likely ${between(estimate)}).`
    : `The model’s accuracy on them is unchecked; allowing for its usual error, the true share is likely ${between(share)}.`;
  return [headline, `, ${source}. ${check}${mean}`];
}

function campaigns({ domain, view, isEveryone, isAllTime }) {
  return domain.campaigns.map(({ reviews, isExact, group }, at) => isAllTime && (isEveryone || group === view.group) && [
    link({ ...NO_LIST, show: "reviews", group: null, campaign: at + 1 }, `${isExact ? "" : "About "}${counted(reviews, "review")}`),
    `${group == null || !domain.groups[group] ? "" : `, all or most at ${domain.groups[group]},`} are near copies of one text, and are counted with the rest.`,
  ]);
}

function problems(figures) {
  const { domain, recent } = figures, rows = recent.ranked(COMPLAINT), tied = rows.filter(row => row.isTied).length;
  if (!rows.length) return null;
  const named = rows.slice(0, tied || NAMED).map(({ theme, count }, at) => [
    listLink(recent, theme, COMPLAINT, quoted(theme.name)), ` (${at ? "" : "complaints in "}${rate(count / recent.reviews)}${at ? "" : " of reviews"}`,
    theme.isHeading && `, led by ${quoted(recent.ranked(COMPLAINT, partsOf(domain, theme))[0]?.theme.name ?? theme.name)}`,
    theme.accuracy?.weakness && `, but ${WEAKNESSES[theme.accuracy.weakness]}`, ")",
  ]);
  const lead = recent === figures ? html("strong", {}, "To fix: ") : [html("strong", {}, "To fix now"), `, going by ${recent.span.name}: `];
  if (tied) return [lead, orMore(named), " are tied for first."];
  const [{ theme, impact }] = rows;
  return [
    lead, named[0], " comes first", named.length > 1 && [", then ", listed(named.slice(1))], ".",
    impact?.low > 0 && ` Without the complaints about ${quoted(theme.name)}, the ${domain.measure.name} would be an estimated ${gain(domain, impact.value)} points higher.`,
  ];
}

function praise(figures) {
  const named = figures.ranked(PRAISE).slice(0, NAMED).map(({ theme }) => listLink(figures, theme, PRAISE, quoted(theme.name)));
  return named.length > 0 && [figures.recent === figures ? "Praise" : "Over the whole time, praise", " is most often for ", listed(named), "."];
}

function standing({ domain, view, isEveryone, isAllTime }) {
  const placed = domain.views.filter(each => each.place);
  if (!isAllTime || placed.length < 2) return null;
  if (!isEveryone) {
    const gap = { better: "and does better than the rest", worse: "and does worse than the rest" }[view.verdict];
    return view.place && `It is ${ordinal(view.place)} of ${placed.length}, ${gap ?? "with no clear gap to the rest"}.`;
  }
  const parts = [["worse", [...placed].reverse()], ["better", placed]].flatMap(([verdict, views]) => {
    const own = views.filter(each => each.verdict === verdict);
    return own.length ? [[orMore(own.map(groupLink)), ` ${own.length > 1 ? "do" : "does"} ${verdict} than the rest.`]] : [];
  });
  return parts.length ? separated(parts, " ") : `None of the ${placed.length} ranked groups differs clearly from the rest.`;
}

function largestChange(figures) {
  if (!figures.isAllTime || !figures.canChange || !figures.share) return null;
  const [change] = changesOf(figures);
  return change ? [html("strong", {}, "The largest change: "), changeSentence(figures, change).replace(/^./, letter => letter.toLowerCase())] : noChange(figures);
}
