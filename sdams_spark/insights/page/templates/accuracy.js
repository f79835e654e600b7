// How far to trust the counts, by the random rows that were coded.

const WEAKNESSES = { rare: "too rare to quote", weak: "too weak to quote" };

const weaknessBadge = ({ accuracy }) => accuracy?.weakness && [" ", html("span", { class: "badge caution" }, WEAKNESSES[accuracy.weakness])];
const codedRows = ({ coded }) => `${number(coded.rows)} random rows coded${coded.coder ? ` by ${coded.coder}` : ""}`;
const estimateOf = accuracy => (accuracy?.estimate == null ? null : { value: accuracy.estimate, low: accuracy.low, high: accuracy.high });
/** The coded rows say nothing of one group or period, and ratings go before them. */
const codedShare = ({ domain, isEveryone, isAllTime, rated, judged }) =>
  (isEveryone && isAllTime && rated < judged ? estimateOf(domain.coded?.positive.accuracy) : null);
const rateBetween = ({ low, high }) => `${rate(low)} to ${rate(high)}`;

function advice({ weakness, coded, more_rows: more }) {
  const why = weakness === "rare" ? `Only ${number(coded)} of the coded rows have it. ` : "";
  return weakness ? why + (more ? `About ${number(more)} more coded rows would help.` : "") : "";
}

function accuracySection(figures) {
  const { domain } = figures, { coded } = domain, all = figures.of(domain.views[0]).during(domain.calendar.whole);
  if (!coded) return null;
  const counts = [
    { name: "Positive, by the model", ...coded.positive },
    ...domain.themes.map(theme => ({ theme, name: theme.name, accuracy: !theme.isHidden && theme.accuracy, count: all.said(theme, MENTION), of: all.reviews })),
  ];
  const rows = counts.filter(each => each.accuracy).sort((a, b) => !!a.theme - !!b.theme || b.count - a.count);
  const opened = (row, label) => (row.theme ? listLink(all, row.theme, MENTION, label) : label);
  const agreement = name => ({ title: capitalised(name), class: "roomy", order: row => row.accuracy[name] ?? -1, cell: row => percent(row.accuracy[name]) });
  const verdict = ({ accuracy }) => [
    html("small", { class: "cramped" }, `Precision ${percent(accuracy.precision)}, recall ${percent(accuracy.recall)}`),
    accuracy.weakness && html("div", { class: "specifics" }, advice(accuracy)),
  ];
  return section("accuracy", coded.coder ? `Agreement with ${coded.coder}` : "How far to trust the counts", [],
    aside(`From ${codedRows(domain)}, for all groups and the whole time. Precision is how many of the counted reviews `,
      `${coded.coder ?? "the coder"} agrees with, and recall how many of the reviews coded so were counted.`,
      coded.coder && " A language model can be wrong too, so this is agreement, and not accuracy."),
    coded.whyNoEstimate && note(`There are no estimates. ${coded.whyNoEstimate}`),
    table([
      { title: "Theme", class: "name", cell: row => [opened(row, row.name), weaknessBadge(row), verdict(row)] },
      { title: "Counted", order: row => row.count, cell: row => [opened(row, rate(row.count / row.of)), html("small", {}, number(row.count))] },
      { title: "Estimate", cell: ({ accuracy }) => (estimateOf(accuracy) ? [html("strong", {}, rate(accuracy.estimate)), html("small", {}, rateBetween(accuracy))] : NOTHING) },
      agreement("precision"), agreement("recall"),
    ], rows, at => at >= PROBLEMS));
}

function estimateTile(figures, { accuracy }) {
  if (!accuracy || !figures.isEveryone || !figures.isAllTime) return null;
  const agreement = `precision ${percent(accuracy.precision)}, recall ${percent(accuracy.recall)}`;
  return tile(`Estimate from ${codedRows(figures.domain)}`, estimateOf(accuracy) ? rate(accuracy.estimate) : NOTHING,
    `${estimateOf(accuracy) ? `likely ${rateBetween(accuracy)}; ` : ""}${agreement}`);
}
