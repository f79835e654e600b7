// Elements, tables and wording. Users' text only ever becomes a text node.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(child => child != null && child !== false));
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const button = (label, onclick) => html("button", { type: "button", onclick }, label);
const aside = (...children) => html("p", { class: "quiet" }, children);
const note = (...children) => html("p", { class: "note" }, children);

function section(id, title, actions, ...children) {
  const heading = html("div", { class: "heading" }, html("h2", {}, title), html("div", { class: "actions" }, actions));
  return html("section", { id }, heading, children);
}

const tile = (label, value, remark, side) =>
  html("div", { class: `tile ${side ?? ""}` }, html("small", {}, label), html("strong", {}, value), html("small", {}, remark));

/** A column has a `title`, a `cell`, and may have a `class` and an `order` to sort by.
 * Rows for which `isFolded` holds wait behind a button, but are printed. */
function table(columns, rows, isFolded = () => false) {
  const body = html("tbody", {});
  const cell = (column, row, at) => column.class === "name"
    ? html("th", { scope: "row", class: "name" }, column.cell(row, at))
    : html("td", { class: column.class }, column.cell(row, at));
  const line = (row, at) => html("tr", { class: isFolded(at) && "folded" }, columns.map(each => cell(each, row, at)));
  const lines = new Map(rows.map((row, at) => [row, line(row, at)]));
  body.append(...lines.values());

  const folded = [...body.querySelectorAll(".folded")];
  const more = html("tr", { class: "more" }, html("td", { colspan: columns.length }, button(`Show ${number(folded.length)} more`, () => {
    unfold();
    folded[0].querySelector("a")?.focus();
  })));
  folded[0]?.before(more);
  function unfold() {
    more.remove();
    for (const each of folded) each.classList.remove("folded");
  }

  function sort(column, header) {
    const sign = header.ariaSort === "descending" ? 1 : -1;
    for (const each of header.parentNode.children) each.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    unfold();
    body.append(...[...rows].sort((a, b) => sign * (column.order(a) - column.order(b))).map(row => lines.get(row)));
  }
  const header = column => html("th", { scope: "col", class: column.class },
    column.order ? button(column.title, event => sort(column, event.target.parentNode)) : column.title);
  return html("table", {}, html("thead", {}, html("tr", {}, columns.map(header))), body);
}

const NOTHING = "–";
const FORMATS = [0, 1, 2, 3].map(digits =>
  new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }));
const number = (value, digits = 0) => FORMATS[digits].format(value).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = share => (share == null ? NOTHING : `${number(100 * share)}%`);
const rate = share => (share > 0 && share < 0.0005 ? "under 0.1%" : `${number(100 * share, share > 0 && share < 0.0095 ? 1 : 0)}%`);
const between = share => (share ? `${percent(share.low)} to ${percent(share.high)}` : NOTHING);
const ordinal = place => place + { one: "st", two: "nd", few: "rd", other: "th" }[new Intl.PluralRules("en", { type: "ordinal" }).select(place)];
const separated = (items, separator) => items.map((each, at) => [at ? separator : "", each]);
const listed = items => items.map((each, at) => [at ? (at < items.length - 1 ? ", " : " and ") : "", each]);
const capitalised = text => text.replace(/^./, letter => letter.toUpperCase());
const quoted = name => `“${name}”`;

function announce(message) {
  const status = document.querySelector("#status");
  status.textContent = message;
  setTimeout(() => status.replaceChildren(), 2500);
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch { // A notebook's frame, or a page served without TLS, has no clipboard.
    const focused = document.activeElement, field = html("textarea", {}, text);
    focused.after(field);
    field.select();
    const isCopied = document.execCommand("copy");
    field.remove();
    focused.focus();
    if (!isCopied) return announce("The browser does not allow copying.");
  }
  announce("Copied.");
}

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Text that a spreadsheet would take for a formula gets an apostrophe, as in the job's own tables. */
function delimited(rows, separator) {
  const [formula, inner] = [new RegExp(content.formulas[0]), new RegExp(content.formulas[1], "g")];
  const guarded = text => (formula.test(text) ? "'" : "") + text.replace(inner, "$1'$2");
  const cell = value => (typeof value === "string" ? `"${guarded(value).replaceAll('"', '""')}"` : value ?? "");
  return rows.map(row => row.map(cell).join(separator) + "\r\n").join("");
}

/** The file is named by the parts of `name` that are given. */
function downloadCsv(name, rows) {
  const words = name.filter(Boolean).join(" ").toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu);
  download(`${[...words.join("-")].slice(0, 80).join("")}.csv`, "text/csv", "\ufeff" + delimited(rows, ","));
}

/** `rows` makes the table when it is asked for. */
const exporters = (name, rows) => [
  button("Copy", () => copy(delimited(rows(), "\t"))),
  button("Download CSV", () => downloadCsv(name, rows())),
];
