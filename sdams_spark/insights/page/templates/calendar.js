// A domain's spans of time. A span has the periods from `first` up to `stop`, a `name`, and a `key`
// for the address, which holds on a later night's page too.

const LENGTHS = ["day", "week", "month", "quarter", "year"], MONTHS_IN = { month: 1, quarter: 3, year: 12 };
const DAY = 86_400_000, DAYS_IN = { day: 1, week: 7, month: 30.44, quarter: 91.31, year: 365.25 };
const LATEST = { day: [7], week: [4], month: [3, 12], quarter: [4], year: [] };
const MONTHS = "January February March April May June July August September October November December".split(" ");

function periodName(day, length, isShort = false) {
  const [year, month, date] = day.split("-").map(Number), monthName = MONTHS[month - 1].slice(0, isShort ? 3 : 9);
  const dayName = `${date} ${monthName} ${isShort ? day.slice(2, 4) : year}`;
  const week = isShort ? dayName : `the week of ${dayName}`;
  return { day: dayName, week, month: `${monthName} ${year}`, quarter: `Q${Math.ceil(month / 3)} ${year}`, year: `${year}` }[length];
}

function firstDay(day, length) {
  if (!MONTHS_IN[length]) return day;
  const month = Number(day.slice(5, 7));
  return `${day.slice(0, 4)}-${String(month - ((month - 1) % MONTHS_IN[length])).padStart(2, "0")}-01`;
}

class Calendar {
  constructor(days, period) {
    Object.assign(this, { days, period });
    this.whole = { key: "", first: 0, stop: days.length + 1 }; // The last is for the undated.
    const lengths = period === "week" ? [period] : LENGTHS.slice(LENGTHS.indexOf(period)).filter(each => each !== "week");
    this.levels = lengths.map(each => ({ period: each, spans: this.#spansOf(each) })).filter(each => each.spans.length > 1);
    this.latest = LATEST[period].map(count => this.firstWithin(count * DAYS_IN[period], days.length))
      .filter(first => first > 0 && first < days.length - 1).map(first => this.span(first, days.length));
  }

  #spansOf(length) {
    const spans = [];
    this.days.forEach((own, at) => {
      const day = firstDay(own, length);
      if (spans.at(-1)?.day !== day) spans.push({ key: `${length}-${day}`, first: at, day, name: periodName(day, length), tick: periodName(day, length, true) });
      spans.at(-1).stop = at + 1;
    });
    return spans;
  }

  span(first, stop) {
    const ends = [first, stop - 1].map(at => this.days[at]);
    const sunday = new Date(Date.parse(ends[1]) + 6 * DAY).toISOString().slice(0, 10);
    const [named, length] = this.period === "week" && stop - first > 1 ? [[ends[0], sunday], "day"] : [ends, this.period];
    const name = [...new Set(named)].map(day => periodName(day, length)).join(" to ");
    return { key: stop - first === 1 ? `${this.period}-${ends[0]}` : ends.join("_"), first, stop, name };
  }

  find(key) {
    const [from, to] = key.split("_"), first = this.days.findIndex(day => day >= from), stop = this.days.findLastIndex(day => day <= to) + 1;
    if (to) return first >= 0 && first < stop ? this.span(first, stop) : null;
    return this.#spansOf(key.split("-")[0]).find(each => each.key === key);
  }

  /** The first period of the last so many days before `stop`. */
  firstWithin(days, stop) {
    const start = Date.parse(this.days[stop - 1]) - (days - DAYS_IN[this.period] / 2) * DAY;
    return Math.min(this.days.findLastIndex(day => Date.parse(day) <= start) + 1, stop - 1);
  }

  /** A point for each period, at the shortest length at which most have enough `reviews`. */
  course(pointOf, enough = 20, most = 64) {
    let found = null;
    for (const { period, spans } of this.levels) {
      const all = spans.map(pointOf).filter(each => each.reviews);
      if (found && all.length < 3) break;
      const usual = all.map(each => each.reviews).sort((a, b) => a - b)[all.length >> 1];
      const least = Math.max(5, usual / 50); // Fewer would swing the line from edge to edge.
      found = { period, least, all, points: all.filter(each => each.reviews >= least) };
      if (usual >= enough && all.length <= most) break;
    }
    return found?.points.length > 1 ? found : null;
  }
}
