// The figures of one group in one span of time, from the counts that the job wrote into the page.

const content = JSON.parse(document.querySelector("#content").textContent);
const SIDES = ["positive", "negative"], PRAISE = 0, COMPLAINT = 1, MENTION = 2;
const Z = 1.96, RECENT_DAYS = 365, RECENT_REVIEWS = 300;
const sum = values => values.reduce((total, each) => total + each, 0);

class Figures {
  #sums = [];

  constructor(domain, view, span) {
    Object.assign(this, { domain, view, span });
    for (const row of view.counts.slice(span.first, span.stop)) row.forEach((each, at) => { this.#sums[at] = (this.#sums[at] ?? 0) + each; });
    content.tallies.forEach((name, at) => { this[name] = this.#sums[at] ?? 0; });
  }

  during(span) { return new Figures(this.domain, this.view, span); }
  of(view) { return new Figures(this.domain, view, this.span); }
  course(...limits) { return this.domain.calendar.course(span => this.during(span), ...limits); }
  get isEveryone() { return this.view === this.domain.views[0]; }
  get isAllTime() { return this.span === this.domain.calendar.whole; }
  get canChange() { return this.domain.periods.length > 1 && this.during(this.domain.calendar.whole).reviews >= content.minRanked; }

  said(theme, side) { return this.#sums[content.tallies.length + 3 * theme.number + side] ?? 0; }
  rate(theme, side) { return this.said(theme, side) / (this.reviews || 1); }

  /** As `stats.shares.positive_share`. */
  get share() {
    if (!this.judged) return null;
    const { falsePositives, margin } = this.domain.error, unrated = this.judged - this.rated;
    const value = this.positive / this.judged, size = (this.judged * this.distinct) / this.reviews;
    const middle = (value * size + Z ** 2 / 2) / (size + Z ** 2), reach = (Z * Math.sqrt(size * value * (1 - value) + Z ** 2 / 4)) / (size + Z ** 2);
    const counted = (this.positive - this.rated_positive) / (unrated || 1);
    const lean = Math.min(Math.max((counted - falsePositives) / content.separation, 0), 1) - counted;
    const [below, above] = [Math.max(margin - lean, 0), Math.max(lean, 0) + margin].map(each => (each * unrated) / this.judged);
    return { value, low: Math.max(value - Math.hypot(value - middle + reach, below), 0), high: Math.min(value + Math.hypot(middle + reach - value, above), 1) };
  }

  /** The mean, in the measure's units. */
  get rating() {
    const { isShare, lowest, highest } = this.domain.measure;
    return isShare || !this.rated ? null : lowest + ((highest - lowest) * this.outcome) / this.rated;
  }

  /** As `stats.impact.Costs.impact`, but a share's is in points. A heading's is that of its themes. */
  impact(theme) {
    const { themes, measure } = this.domain, parts = theme.parts.map(at => themes[at]).filter(each => each.cost != null && each.sides.includes(COMPLAINT));
    if (!parts.length) return null;
    const gainOf = each => this.rate(each, COMPLAINT) * each.cost;
    const varianceOf = each => {
      const rate = this.rate(each, COMPLAINT);
      return (rate * each.error) ** 2 + (each.cost ** 2 * rate * (1 - rate)) / (this.reviews || 1);
    };
    const room = measure.isShare ? 1 - this.positive / (this.judged || 1) : measure.highest - (this.rating ?? measure.lowest);
    const scale = Math.min(room / Math.max(sum(themes.filter(each => each.cost > 0).map(gainOf)), 1e-9), 1), unit = measure.isShare ? 100 : 1;
    const value = sum(parts.map(gainOf)), error = Math.sqrt(sum(parts.map(varianceOf))), scaled = unit * scale;
    return { value: scaled * value, low: scaled * (value - Z * error), high: unit * Math.min(value + Z * error, room), error: scaled * error };
  }

  /** Complaints by their impact where it is known, and otherwise by their number.
   * One is tied with the first if either lies within the other's range. */
  ranked(side, themes = this.domain.topLevel) {
    const sole = (parts, heading) => (parts.length === 1 ? parts[0] : heading); // It says more than its heading.
    const rows = themes.map(theme => (theme.isHeading ? sole(partsOf(this.domain, theme).filter(each => this.said(each, side)), theme) : theme))
      .map(theme => ({ theme, count: this.said(theme, side), impact: side === COMPLAINT ? this.impact(theme) : null }))
      .filter(row => row.count).sort((a, b) => (b.impact?.value ?? 0) - (a.impact?.value ?? 0) || b.count - a.count);
    const [first] = rows, isNear = ({ count, impact }) => (impact && first.impact
      ? first.impact.value - impact.value <= Z * Math.max(first.impact.error, impact.error)
      : first.count - count <= Z * Math.sqrt(first.count + count));
    const leaders = [...rows.map(isNear), false].indexOf(false);
    return rows.map((row, at) => ({ ...row, isTied: leaders > 1 && at < leaders }));
  }

  /** The periods from the first with a review to the last; null if none has a date. */
  get dated() {
    const sizes = this.view.counts.slice(0, this.domain.periods.length).map(row => row[0]);
    return sizes.some(Boolean) ? this.domain.calendar.span(sizes.findIndex(Boolean), sizes.findLastIndex(Boolean) + 1) : null;
  }

  /** What "now" means: the last year or third of the time, and more while its reviews are few. */
  get recent() {
    const { calendar } = this.domain, { dated } = this;
    if (!this.isAllTime || !dated) return this;
    const days = (Date.parse(calendar.days[dated.stop - 1]) - Date.parse(calendar.days[dated.first])) / DAY + DAYS_IN[calendar.period];
    for (let first = calendar.firstWithin(Math.min(RECENT_DAYS, days / 3), dated.stop); first > dated.first; first--) {
      const recent = this.during(calendar.span(first, dated.stop));
      if (recent.reviews >= RECENT_REVIEWS) return recent;
    }
    return this;
  }
}

for (const domain of content.domains) {
  const { themes, measure } = domain;
  domain.calendar = new Calendar(domain.periods, domain.period);
  themes.forEach((theme, at) => Object.assign(theme, { number: at, isHeading: "parts" in theme, parts: theme.parts ?? [at] }));
  for (const theme of themes) {
    const kinds = theme.parts.map(at => themes[at].kind ?? "subject");
    theme.isWish = theme.kind === "wish";
    theme.sides = [COMPLAINT, PRAISE].filter(side => kinds.some(kind => ["subject", ["merit", "problem"][side]].includes(kind)));
  }
  for (const heading of themes.filter(each => each.isHeading)) for (const at of heading.parts) themes[at].heading = heading;
  domain.topLevel = themes.filter(each => !(each.heading || each.isHidden || each.isWish || each.isOther || each.isInOther || each.isLeftOver));
  measure.isFine = !measure.isShare && measure.highest - measure.lowest <= 10;
}

const partsOf = (domain, heading) => heading.parts.map(at => domain.themes[at]).filter(each => !each.isHidden);
const gain = (domain, value) => number(value, domain.measure.isFine ? 3 : 1);
const signedGain = (domain, value) => (value > 0 ? "+" : "") + gain(domain, value);
const meanRating = figures => number(figures.rating, figures.domain.measure.isFine ? 2 : 0);
const title = ({ domain, view, isEveryone }) => (isEveryone ? domain.name : `${domain.name}: ${view.name}`);
const scope = figures => (figures.isAllTime ? figures.dated?.name ?? "all reviews" : figures.span.name);

const NO_LIST = { show: null, theme: null, heading: null, side: null, word: null, campaign: null, order: null };

/** A link to the reviews that a figure counts: those with a theme on a side, or with no theme, a verdict. */
function listLink(figures, theme, side, ...label) {
  const subject = theme && { [theme.isHeading ? "heading" : "theme"]: theme.name };
  const asked = { ...NO_LIST, show: "reviews", group: figures.view.name, period: figures.span.key, side: SIDES[side], ...subject };
  return figures.view.isViewed ? link(asked, label.length ? label : theme.name) : label;
}

const groupLink = view => (view.isViewed ? link({ group: view.name }, view.name) : view.name);
