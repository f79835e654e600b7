// What changed, in words. A sentence takes its numbers from the table under it.

const CHANGES_SHOWN = 4, FEWEST_COMPARED = 10, MIX_GROUPS = 2;
const SAID = ["praise for", "complaints about"];

const viewOf = (domain, group) => domain.views.find(each => each.group === group);
const spansOf = ({ calendar }, change) => [change.before, change.after].map(each => calendar.span(...each));
const compared = (domain, change, view) => spansOf(domain, change).map(span => new Figures(domain, view, span));

/** The positive share, or the share of reviews that praise a theme or complain of it. */
function measured(domain, { theme: at, side }) {
  const theme = domain.themes[at];
  if (!theme) return { side: PRAISE, name: "the positive share", parts: each => [each.positive, each.judged] };
  return { theme, side, name: `${SAID[side]} ${quoted(theme.name)}`, parts: each => [each.said(theme, side), each.reviews] };
}
const valueOf = (figure, figures) => figure.parts(figures).reduce((part, whole) => part / (whole || 1));

/** The largest first. A group has its own, and then those of all groups that it was there for. */
function changesOf({ domain, view, span, isEveryone }) {
  const within = domain.changes.filter(each => each.before[1] < span.stop && each.after[1] > span.first && viewOf(domain, each.group).isViewed);
  if (isEveryone) return within;
  const wasThere = change => !change.isMix && compared(domain, change, view).every(each => each.judged >= FEWEST_COMPARED);
  return [...within.filter(each => each.group === view.group), ...within.filter(each => each.group == null && wasThere(each))];
}

function when({ calendar }, { shape, before, after }) {
  const name = (first, stop) => calendar.span(first, stop).name;
  if (shape === "trend") return `Between ${name(before[0], before[0] + 1)} and ${name(after[1] - 1, after[1])}`;
  if (after[1] - after[0] === 1) return `${calendar.period === "day" ? "On" : "In"} ${name(...after)}`;
  return `From ${shape === "spike" ? name(...after) : name(after[0], after[0] + 1)}`;
}

function changeSentence({ domain, view, isEveryone }, change) {
  const figure = measured(domain, change), own = viewOf(domain, change.group), isCommon = !isEveryone && own !== view;
  const values = of => compared(domain, change, of).map(each => valueOf(figure, each));
  const moved = ([was, now]) => `from ${rate(was)}${figure.theme ? " of reviews" : ""} to ${rate(now)}`;
  const [was, now] = values(own), where = isCommon ? " in all groups together" : own.name && ` at ${own.name}`;
  const verb = `${now > was ? "rose" : "fell"}${change.shape === "trend" ? " gradually" : ""}`;
  return [
    `${when(domain, change)}, ${figure.name}${where} ${verb} ${moved([was, now])}`,
    change.shape === "spike" ? `, and then went back ${now > was ? "down" : "up"}.` : ".",
    change.isMix ? " Most of that is because other groups were reviewed." : "",
    isCommon ? ` Here the figure went ${moved(values(view))}.` : "",
  ].join("");
}

function changeTable({ domain, view, isEveryone }, change) {
  const own = viewOf(domain, change.group), isCommon = !isEveryone && own !== view;
  const row = (figure, of, where = "") => ({ ...figure, name: figure.name + where, both: compared(domain, change, of) });
  const lead = measured(domain, change), rows = isCommon
    ? [row(lead, own, ", all groups"), row(lead, view, ", here")]
    : [change, ...change.related].map(each => row(measured(domain, each), own));
  if (change.isMix) {
    const part = { name: "the share of reviews from ", parts: each => [each.reviews, each.of(own).reviews] };
    const gained = ({ both }) => Math.abs(valueOf(part, both[1]) - valueOf(part, both[0]));
    const groups = domain.views.slice(1).filter(each => each.isViewed).map(each => row(part, each, each.name));
    rows.push(...groups.sort((a, b) => gained(b) - gained(a)).slice(0, MIX_GROUPS));
  }
  const column = (span, at) => ({
    title: span.name,
    cell: each => [listLink(each.both[at], each.theme, each.side, rate(valueOf(each, each.both[at]))), html("small", {}, each.parts(each.both[at]).map(x => number(x)).join(" of "))],
  });
  return table([{ title: "Compared", class: "name", cell: each => capitalised(each.name) }, ...spansOf(domain, change).map(column)], rows);
}

function changeCards(figures, changes) {
  const cards = changes.map((change, at) => html("div", { class: `story ${change.isMix ? "" : SIDES[+change.isWorse]} ${at < CHANGES_SHOWN ? "" : "folded"}` },
    html("p", {}, changeSentence(figures, change)), changeTable(figures, change)));
  const more = html("div", { class: "actions" }, button(`Show ${counted(cards.length - CHANGES_SHOWN, "smaller change")}`, () => {
    more.remove();
    for (const card of cards) card.classList.remove("folded");
    cards[CHANGES_SHOWN].querySelector("a")?.focus();
  }));
  return [cards, cards.length > CHANGES_SHOWN && more];
}

/** For a chart of this view: the two levels of the largest of these changes that is its own. */
function levelsOf({ domain, view }, changes) {
  const change = changes.find(each => each.group === view.group);
  return change ? compared(domain, change, view).map(each => ({
    days: [each.span.first, each.span.stop - 1].map(at => domain.periods[at]), value: valueOf(measured(domain, change), each),
  })) : [];
}

/** Periods can differ clearly, and still be too few to tell a change from a wide swing. */
function noChange(figures) {
  const course = figures.course(), shares = course?.points.map(each => each.share).filter(Boolean) ?? [];
  const [lowest, highest] = [shares.sort((a, b) => a.value - b.value)[0], shares.at(-1)];
  if (!(lowest?.high < highest?.low)) return "No change over time stands out from ordinary ups and downs.";
  return `By ${course.period}, the positive share ranges from ${percent(lowest.value)} to ${percent(highest.value)}, but no one change stands out from those swings.`;
}

function periodTable(course, columns) {
  const name = { title: capitalised(course.period), class: "name", cell: each => link({ period: each.span.key }, each.span.name) };
  const reviews = { title: "Reviews", cell: each => number(each.reviews) };
  return html("details", {}, html("summary", {}, `Each ${course.period} as a table`), table([name, ...columns, reviews], [...course.all].reverse()));
}

function changesSection(figures) {
  if (!figures.canChange) return null;
  const changes = changesOf(figures), course = figures.course(), points = course?.points.filter(each => each.judged);
  const line = { name: "positive", value: each => each.share.value, range: each => each.share };
  const columns = [{ title: "Positive", cell: each => percent(each.share?.value) }, { title: "Likely range", cell: each => between(each.share) }];
  return section("changes", "What changed", [],
    points?.length > 1 && [
      trendChart(figures, { ...course, points }, [line], "The positive share with its likely range", levelsOf(figures, changes.filter(each => each.theme == null))),
      periodTable(course, columns),
    ],
    changes.length ? changeCards(figures, changes) : html("p", {}, noChange(figures)));
}
