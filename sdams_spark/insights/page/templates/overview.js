// The first view: what to fix, what people value, what changed, and how the groups compare.

const PROBLEMS = 20, VALUED = 10, STORIES = 6, GROUPS_AT_EACH_END = 12;
const VERDICT_SIDES = { better: "positive", worse: "negative" };

const title = ({ domain, view, isEveryone }) => (isEveryone ? domain.name : `${domain.name}: ${view.name}`);
const scope = figures => (figures.isAllTime ? figures.view.dates ?? "all reviews" : figures.span.name);

function overview(figures) {
  const { domain } = figures, course = figures.course(40, 24);
  const heading = [html("h1", { tabindex: -1 }, title(figures)), aside(`What to fix, and what people value · ${scope(figures)}`)];
  if (!figures.reviews) return [heading, html("p", { class: "note" }, "This group has no reviews in this period.")];
  return [
    heading,
    domain.doubt && html("p", { class: "note" }, domain.doubt),
    summary(figures),
    tiles(figures),
    alerts(figures),
    problemsSection(figures, course),
    valuedSection(figures, course),
    changesSection(figures),
    groupsSection(figures),
    about(figures),
  ];
}

function tiles(figures) {
  const { domain, view, share, rating } = figures, all = figures.of(domain.views[0]);
  const reviews = (side, label) => link({ show: "reviews", side, theme: null }, label);
  const [worst] = figures.ranked(COMPLAINT), placed = domain.views.filter(each => each.place).length;
  return html("div", { class: "tiles" },
    tile("Positive", reviews("positive", percent(share?.value)),
      share && `likely ${between(share)}${figures.isEveryone ? "" : `; all groups ${percent(all.share.value)}`}`),
    tile("Reviews", reviews(null, number(figures.reviews)), scope(figures)),
    rating != null && tile(domain.measure.name.replace(/^./, letter => letter.toUpperCase()), number(rating, domain.measure.levelDigits), domain.measure.scale),
    worst && tile("First to fix", themeLink(worst.theme, COMPLAINT, number(worst.count)), `complain about ${quoted(worst.theme.name)}`, "negative"),
    view.place && placed > 1 && figures.isAllTime ? tile("Place", ordinal(view.place), `of ${placed}; ${view.verdict}`, VERDICT_SIDES[view.verdict]) : null);
}

function alerts({ domain, view, isEveryone, isAllTime }) {
  const own = domain.alerts.filter(each => isEveryone || each.group === view.name);
  return isAllTime && own.length > 0 && section("alerts", "Latest alerts", [], own.map(each =>
    html("div", { class: "story negative" }, html("p", {}, each.sentence), each.quotes.map(text => aside(quoted(text))))));
}

function specifics(figures, theme, side, most, lead) {
  const details = figures.isAllTime ? figures.details(theme, side).filter(each => each.count > 1).slice(0, most) : [];
  const one = each => link({ show: "reviews", theme: theme.name, side: SIDES[side], detail: each.name }, `${each.name} (${number(each.count)})`);
  return details.length > 0 && html("div", { class: "specifics" }, lead, separated(details.map(one), " "));
}

const themeColumns = (figures, course, side, names) => [
  { title: "#", class: "place", cell: (row, at) => at + 1 },
  { title: names[0], class: "name", cell: row => [themeLink(row.theme, side), specifics(figures, row.theme, side, 3)] },
  course && { title: `Trend, by ${course.period}`, class: "drawn words", cell: row => sparkline(course, row.theme, side) },
  {
    title: names[1], order: row => row.count,
    cell: row => [themeLink(row.theme, side, number(row.count)), html("small", {}, rate(row.count / figures.reviews))],
  },
].filter(Boolean);

function problemsSection(figures, course) {
  const { domain } = figures, rows = figures.ranked(COMPLAINT);
  if (!rows.length) return section("problems", "What to fix first", [], html("p", {}, "No complaint here belongs to a theme."), leftOver(figures));
  const widest = Math.max(1e-9, ...rows.map(row => row.impact?.high ?? 0)), hasImpact = rows.some(row => row.impact);
  const impactColumns = [
    {
      title: "Points to gain", order: row => row.impact?.value ?? 0,
      cell: ({ theme, impact }) => (impact ? [
        html("strong", {}, themeLink(theme, COMPLAINT, signedGain(domain, impact.value))),
        html("small", {}, `${gain(domain, impact.low)} to ${gain(domain, impact.high)}`),
      ] : NOTHING),
    },
    { title: "With its range", class: "drawn words", cell: ({ impact }) => impact && bar("negative", impact.value / widest, impact.low / widest, impact.high / widest) },
  ];
  const asRows = () => [
    ["theme", "complaints", "of reviews", `points of ${domain.measure.name}`, "low", "high"],
    ...rows.map(({ theme, count, impact }) => [theme.name, count, figures.reviews, ...Object.values(impact ?? {}).map(each => +each.toFixed(3))]),
  ];
  return section("problems", "What to fix first", exporters("problems", asRows),
    aside(hasImpact
      ? `Ranked by the points of ${domain.measure.name} that would be gained without each theme’s complaints, allowing for the other themes. This is an estimate from association, not proof of a cause.`
      : "Ranked by how many reviews complain. There is too little to go on to estimate what each problem costs."),
    table([...themeColumns(figures, course, COMPLAINT, ["Problem", "Reviews that complain"]), ...(hasImpact ? impactColumns : [])], rows, at => at >= PROBLEMS),
    leftOver(figures));
}

function leftOver(figures) {
  const share = figures.view.leftOver;
  return figures.isAllTime && share > 0 && [
    aside(themeLink(LEFT_OVER, COMPLAINT, `${rate(share)} of the complaints that name something`), " fit no theme. ",
      "General verdicts, such as “never again”, are not counted as complaints."),
    specifics(figures, LEFT_OVER, COMPLAINT, 8, "Commonest among those with no theme: "),
  ];
}

function valuedSection(figures, course) {
  const rows = figures.ranked(PRAISE), share = row => row.count / (row.count + figures.said(row.theme, COMPLAINT));
  const balance = [
    { title: "Praise, of praise and complaints", order: share, class: "roomy", cell: row => percent(share(row)) },
    { title: "As a bar", class: "drawn words", cell: row => splitBar(share(row)) },
  ];
  const asRows = () => [["theme", "praise", "complaints", "of reviews"], ...rows.map(row => [row.theme.name, row.count, figures.said(row.theme, COMPLAINT), figures.reviews])];
  return rows.length > 0 && section("valued", "What people value", exporters("praise", asRows),
    aside("Ranked by how many reviews praise each theme."),
    table([...themeColumns(figures, course, PRAISE, ["Theme", "Reviews that praise"]), ...balance], rows, at => at >= VALUED));
}

function storyCards(stories) {
  const line = ({ text, view }) => html("p", {}, text, " ", view && fill(link({ show: "reviews", theme: null, detail: null, word: null, ...view }, "Evidence"), { class: "on-screen" }, []));
  const cards = stories.map((story, at) =>
    html("div", { class: `story ${story.side ?? ""} ${at < STORIES ? "" : "folded"}` }, story.lines.map(line), aside(story.remark)));
  const more = html("div", { class: "actions" }, button(`Show ${counted(cards.length - STORIES, "earlier change")}`, () => {
    more.remove();
    for (const card of cards) card.classList.remove("folded");
    cards[STORIES].querySelector("a")?.focus();
  }));
  return [cards, cards.length > STORIES && more];
}

function periodTable(course, columns) {
  const name = { title: course.period.replace(/^./, letter => letter.toUpperCase()), class: "name", cell: each => link({ period: each.span.key }, each.span.name) };
  const reviews = { title: "Reviews", cell: each => number(each.reviews) };
  return html("details", {}, html("summary", {}, `Each ${course.period} as a table`), table([name, ...columns, reviews], [...course.all].reverse()));
}

function shareTrend(figures) {
  const course = figures.course(), points = course?.points.filter(each => each.share);
  if (!(points?.length > 1)) return null;
  const line = { name: "positive", value: each => each.share.value, range: each => each.share };
  const stories = figures.view.stories.filter(story => story.group === figures.view.name && story.side && story.movesShare);
  return [
    trendChart(figures, { ...course, points }, [line], "The positive share with its likely range", stories),
    periodTable(course, [{ title: "Positive", cell: each => percent(each.share?.value) }, { title: "Likely range", cell: each => between(each.share) }]),
  ];
}

function changesSection(figures) {
  const { stories } = figures;
  return figures.canChange && section("changes", "What changed", [],
    !stories.some(each => each.side) && html("p", {}, noChange(figures)),
    storyCards(stories), shareTrend(figures));
}

function groupsSection(figures) {
  const { domain, isAllTime } = figures, overall = figures.of(domain.views[0]).share?.value;
  const views = figures.isEveryone ? domain.views.slice(1) : [figures.view];
  const rows = views.filter(each => isAllTime || each.isViewed).map(each => figures.of(each)).filter(each => each.reviews);
  if (!rows.length || overall == null) return null;
  if (!isAllTime) rows.sort((a, b) => b.reviews - a.reviews);
  const side = row => (isAllTime ? VERDICT_SIDES[row.view.verdict] : null);
  const reasons = ({ view }) => isAllTime && view.reasons.length > 0 && html("div", { class: "specifics" },
    view.reasons[0].side === COMPLAINT ? "More complaints: " : "More praise: ",
    separated(view.reasons.map(({ theme, side, rate: own, usual }) => {
      const label = `${domain.themes[theme].name} (${rate(own)}, elsewhere ${rate(usual)})`;
      return view.isViewed ? link({ show: "reviews", group: view.name, theme: domain.themes[theme].name, side: SIDES[side] }, label) : label;
    }), " "));
  const opened = (row, label, side) => (row.view.isViewed ? link({ show: "reviews", group: row.view.name, side }, label) : label);
  const columns = [
    isAllTime && { title: "#", class: "place", cell: row => row.view.place ?? NOTHING },
    { title: content.by, class: "name", cell: row => [groupLink(row.view), reasons(row)] },
    { title: "Reviews", class: isAllTime && "roomy", order: row => row.reviews, cell: row => opened(row, number(row.reviews), null) },
    { title: "Positive", order: row => row.share?.value ?? -1, cell: row => [opened(row, percent(row.share?.value), "positive"), html("small", {}, between(row.share))] },
    { title: "With its range", class: "drawn words", cell: row => row.share && dotInRange(side(row), row.share, overall) },
    isAllTime && { title: "Against the rest", class: "words", cell: row => html("span", { class: `badge ${side(row) ?? ""}` }, row.view.verdict) },
  ].filter(Boolean);
  const placed = isAllTime ? rows.filter(row => row.view.place).length : 0, ends = GROUPS_AT_EACH_END;
  const isFolded = at => (placed > 3 * ends && at >= ends && at < placed - ends) || (at >= Math.max(placed, 2 * ends) && rows.length > 3 * ends);
  const asRows = () => [
    [content.by, "reviews", "positive_share", "low", "high", ...(isAllTime ? ["place", "against the rest"] : [])],
    ...rows.map(({ view, reviews, share }) => [view.name, reviews, share?.value, share?.low, share?.high, ...(isAllTime ? [view.place, view.verdict] : [])]),
  ];
  return section("groups", figures.isEveryone ? "How the groups compare" : "How it compares", exporters("groups", asRows),
    aside(isAllTime
      ? `A place allows for luck: the fewer reviews a group has, the nearer to the middle it stays, and with under ${content.minRanked} it gets none. Only “better” and “worse” are beyond chance.`
      : "The largest first. Places are given only for the whole time.", ` All groups together are ${percent(overall)} positive.`),
    table(columns, rows, isFolded));
}

function about({ domain }) {
  return section("about", "About these figures", content.hasText && button("Save a copy without review text", saveWithoutText),
    html("ul", {}, domain.notes.map(each => html("li", {}, each))));
}

function saveWithoutText() {
  const domains = content.domains.map(each => ({ ...each, sample: [], files: [], alerts: each.alerts.map(alert => ({ ...alert, quotes: [] })) }));
  const page = document.documentElement.cloneNode(true);
  page.querySelector("main").replaceChildren();
  page.querySelector("#content").textContent = JSON.stringify({ ...content, domains, hasText: false }).replaceAll("<", "\\u003c");
  download("insights-without-text.html", "text/html", `<!doctype html>${page.outerHTML}`);
}
