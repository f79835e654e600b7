// The figures of one group in one span of time, from the counts that the job wrote into the page.

const content = JSON.parse(document.querySelector("#content").textContent);
const SIDES = ["positive", "negative"], PRAISE = 0, COMPLAINT = 1;
const LEFT_OVER = { name: "(no theme)", number: -1 };
const WHOLE = 10_000; // Shares are written as integers.

class Figures {
  constructor(domain, view, span) {
    Object.assign(this, { domain, view, span });
    const [share, low, high, outcome] = view.shares[span.number] || [];
    this.share = share == null ? null : { value: share / WHOLE, low: low / WHOLE, high: high / WHOLE };
    this.rating = outcome == null ? null : domain.measure.lowest + domain.measure.width * outcome / WHOLE;
    this.reviews = this.#sum(0);
  }

  #sum(column) {
    let sum = 0;
    for (let period = this.span.first; period < this.span.stop; period++) sum += this.view.counts[period]?.[column] ?? 0;
    return sum;
  }

  during(span) { return new Figures(this.domain, this.view, span); }
  of(view) { return new Figures(this.domain, view, this.span); }
  get isEveryone() { return this.view === this.domain.views[0]; }
  get isAllTime() { return this.span.number === 0; }

  said(theme, side) { return this.#sum(1 + 2 * theme.number + side); }
  rate(theme, side) { return this.said(theme, side) / (this.reviews || 1); }

  /** In the measure's own units. It is `Costs.impact`, for any reviews that the reader picks. */
  impact(theme) {
    if (theme.cost == null) return null;
    const rate = this.rate(theme, COMPLAINT), value = rate * theme.cost;
    const reach = 1.96 * Math.sqrt((rate * theme.error) ** 2 + theme.cost ** 2 * rate * (1 - rate) / (this.reviews || 1));
    return { value, low: value - reach, high: value + reach };
  }

  /** Complaints by their impact where it is known, and otherwise by their number. */
  ranked(side) {
    const rows = this.domain.themes
      .map(theme => ({ theme, count: this.said(theme, side), impact: side === COMPLAINT ? this.impact(theme) : null }));
    const gain = row => row.impact?.value ?? 0;
    return rows.filter(row => row.count).sort((a, b) => gain(b) - gain(a) || b.count - a.count);
  }

  /** A theme's specific complaints or praises. They are counted by group, but not by period. */
  details(theme, side) {
    return this.view.details.map(([at, count]) => ({ ...this.domain.details[at], count }))
      .filter(each => each.theme === theme.number && each.side === side);
  }

  /** The figures of each period, at the shortest length at which most have enough reviews. */
  course(enough = 20, most = 64) {
    let found = null;
    for (const { period, spans } of this.domain.levels) {
      const points = spans.map(at => this.during(this.domain.spans[at])).filter(each => each.reviews);
      if (found && points.length < 3) break;
      const usual = points.map(each => each.reviews).sort((a, b) => a - b)[points.length >> 1];
      // A few reviews would swing the line from edge to edge.
      const least = Math.max(5, usual / 50);
      found = { period, least, all: points, points: points.filter(each => each.reviews >= least) };
      if (usual >= enough && points.length <= most) break;
    }
    return found?.points.length > 1 ? found : null;
  }

  get canChange() { return this.domain.periods > 1 && this.during(this.domain.spans[0]).reviews >= content.minRanked; }

  /** The changes that had not ended before this span, nor began after it. */
  get stories() {
    const { first, stop } = this.span;
    return this.view.stories.filter(story => story.start < stop && story.stop > first);
  }
}

for (const domain of content.domains) {
  for (const list of [domain.spans, domain.themes, domain.details]) list.forEach((each, at) => { each.number = at; });
}

const gain = (domain, value) => number(value, domain.measure.digits);
const signedGain = (domain, value) => (value > 0 ? "+" : "") + gain(domain, value);
