// A click on a column's heading sorts its table. Cells with no value go last either way.
"use strict";
document.addEventListener("click", ({ target }) => {
  if (!target.matches("thead button")) return;
  const [heading, body] = [target.parentElement, target.closest("table").tBodies[0]];
  const isText = heading.classList.contains("text");
  const isRising = heading.ariaSort ? heading.ariaSort === "descending" : isText;
  for (const each of heading.parentElement.cells) each.ariaSort = null;
  heading.ariaSort = isRising ? "ascending" : "descending";

  const text = (row) => row.cells[heading.cellIndex].textContent.trim();
  const value = (row) => parseFloat(text(row).replaceAll(",", ""));
  const sign = isRising ? 1 : -1;
  body.append(...[...body.rows].sort((a, b) => isText
    ? sign * text(a).localeCompare(text(b), undefined, { numeric: true })
    : isNaN(value(a)) - isNaN(value(b)) || sign * (value(a) - value(b))));
});

// Paper cannot be clicked, so what is folded away is printed too.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const each of folded) each.open = true;
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)), { once: true });
});
