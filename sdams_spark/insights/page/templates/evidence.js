// The second view: a theme's trend, finer themes, groups and reviews; or with no theme, the reviews.

const PLACES = 8;

/** A menu that sets one part of the address. */
function choice(name, label, options) {
  const select = html("select", { name, "aria-label": label, onchange: () => go({ [name]: select.value }) },
    Object.entries(options).map(([value, text]) => html("option", { value }, text)));
  select.value = address()[name] ?? "";
  return select;
}

function subjectOf({ rated }, { theme, side, campaign }) {
  if (campaign != null) return "Near copies of one text";
  if (!theme) return ["Positive reviews", rated ? "Reviews that are not positive" : "Negative reviews"][side] ?? "Reviews";
  if (theme.isLeftOver) return ["Praise that fits no theme", "Complaints that fit no theme"][side] ?? "What fits no theme";
  return `${capitalised(SAID[side] ?? "what is said about")} ${quoted(theme.name)}`;
}

/** `asked` has what the address gives of a theme, a side, a pattern of words and a campaign. */
function evidence(figures, asked) {
  const { theme, pattern } = asked, side = asked.side ?? theme?.sides[0] ?? MENTION;
  const sides = theme ? ["All mentions", "Praise", "Complaints"] : ["All reviews", "Positive", figures.rated ? "Not positive" : "Negative"];
  return [
    fill(link(NO_LIST, "← Overview"), { class: "back" }, []),
    html("h1", { tabindex: -1 }, subjectOf(figures, asked)),
    html("div", { class: "heading" },
      aside(`${title(figures)} · ${scope(figures)}`, theme?.heading && [" · under ", listLink(figures, theme.heading, asked.side)]),
      html("div", { class: "actions" }, choice("side", "Side", { "": sides[0], positive: sides[1], negative: sides[2] }))),
    theme?.accuracy?.weakness && note(`This theme is ${WEAKNESSES[theme.accuracy.weakness]}. ${advice(theme.accuracy)}`),
    pattern && wordTrend(figures, asked),
    theme && !pattern && [
      themeTiles(figures, theme), theme.isHeading && partsSection(figures, theme, side), themeTrend(figures, theme), whereSection(figures, theme, side),
    ],
    reviewsSection(figures, asked),
  ];
}

function themeTiles(figures, theme) {
  const { domain } = figures, impact = figures.impact(theme);
  const said = (side, label) => tile(label, listLink(figures, theme, side, number(figures.said(theme, side))),
    `${rate(figures.rate(theme, side))} of ${counted(figures.reviews, "review")}`, SIDES[side]);
  return html("div", { class: "tiles" },
    theme.sides.map(side => said(side, ["Reviews that praise", "Reviews that complain"][side])), said(MENTION, "Reviews that mention it"), estimateTile(figures, theme),
    impact && tile(`Points of ${domain.measure.name} to gain`, signedGain(domain, impact.value),
      `an estimate; likely ${gain(domain, impact.low)} to ${gain(domain, impact.high)}`));
}

function partsSection(figures, heading, side) {
  const rows = figures.ranked(side, partsOf(figures.domain, heading));
  const columns = themeColumns(figures, figures.course(40, 24), side, ["Theme", ["Reviews that praise", "Reviews that complain"][side]]);
  return rows.length > 0 && section("parts", ["What exactly is praised", "What exactly is wrong"][side], [],
    table([...columns, ...impactColumns(figures, rows)], rows), aside("A review can have several of these, and counts once for the heading."));
}

function themeTrend(figures, theme) {
  const course = figures.course(), sides = theme.isWish ? [MENTION] : theme.sides;
  if (!course) return null;
  const changes = changesOf(figures.during(figures.domain.calendar.whole)).filter(change => [change, ...change.related].some(each => theme.parts.includes(each.theme)));
  const lines = sides.map(side => ({ side: SIDES[side], name: ["praise it", "complain", "ask for it"][side], value: each => each.rate(theme, side) }));
  const columns = sides.map(side => ({ title: ["Praise", "Complain", "Ask"][side], cell: each => number(each.said(theme, side)) }));
  const key = sides.map(side => html("span", { class: `badge ${SIDES[side]}` }, ["praise", "complaints", "wishes"][side]));
  return section("trend", "Over time", [], aside(separated(key, " ")),
    trendChart(figures, course, lines, "The share of reviews", levelsOf(figures, changes.filter(each => each.theme === theme.number))),
    periodTable(course, columns), changeCards(figures, changes));
}

/** Only the reviews that were drawn at random count, or a theme that was given more would swell it. */
function wordTrend(figures, asked) {
  const { domain } = figures, always = figures.during(domain.calendar.whole), random = domain.sample.slice(0, domain.random);
  const [all, found] = [{}, asked].map(each => matching(always, each, random));
  const within = (reviews, span) => reviews.filter(each => each.period >= span.first && each.period < span.stop).length;
  const course = domain.calendar.course(span => ({ span, reviews: within(all, span), found: within(found, span) }));
  const among = all.length < always.reviews ? `a random ${counted(all.length, "review")}` : "reviews";
  return course && found.length > 0 && section("trend", "Over time", [],
    trendChart(figures, course, [{ name: "match", value: each => each.found / each.reviews }], `The share of ${among} that match`, []),
    periodTable(course, [{ title: "Match", cell: each => number(each.found) }]));
}

function whereSection(figures, theme, side) {
  const rows = figures.domain.views.filter(each => each.place && each.isViewed).map(each => figures.of(each))
    .filter(each => each.reviews >= content.minRanked).sort((a, b) => b.rate(theme, side) - a.rate(theme, side));
  if (!figures.isEveryone || rows.length < 2) return null;
  const most = rows[0].rate(theme, side) || 1;
  return section("where", "Where", [], table([
    { title: content.by, class: "name", cell: row => listLink(row, theme, side, row.view.name) },
    {
      title: ["Reviews that praise", "Reviews that complain", "Reviews that ask"][side],
      cell: row => [rate(row.rate(theme, side)), html("small", {}, `${number(row.said(theme, side))} of ${number(row.reviews)}`)],
    },
    { title: "As a bar", class: "drawn words", cell: row => bar(SIDES[side], row.rate(theme, side) / most) },
  ], rows, at => at >= PLACES), aside(`Groups with at least ${content.minRanked} reviews. Small ones reach the top more easily by chance.`));
}
