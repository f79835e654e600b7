// Draws the sentiment graph around one term. Text only ever enters the page as textContent.
"use strict";
const [domain, drawing] = ["graph-domain", "graph-drawing"].map(byId);
const seen = ([, , coherent, opposite]) => coherent + opposite;

function add(parent, tag, attributes, text = "") {
  const element = document.createElementNS(drawing.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function drawEdge(graph, edge, places, isAside) {
  const [a, b, coherent, opposite] = edge;
  const [[x1, y1], [x2, y2]] = [places.get(a), places.get(b)];
  const line = add(drawing, "line", {
    x1, y1, x2, y2,
    "stroke-width": isAside ? 1 : Math.min(1 + Math.log2(seen(edge)) * 0.6, 6),
    class: `${opposite > coherent ? "opposite" : "coherent"} ${isAside ? "aside" : ""}`,
  });
  drawing.prepend(line); // Under the labels.
  add(line, "title", {}, `${graph.terms[a]}, ${graph.terms[b]}: ${coherent} coherent, ${opposite} opposite`);
}

function drawNode(graph, number, isCentre, widest) {
  const [term, weight] = [graph.terms[number], graph.weights[number]];
  const node = add(drawing, "g", { class: `node ${sideOf(weight)} ${isCentre ? "centre" : ""}`, tabindex: 0, role: "button" });
  const box = add(node, "rect", { y: -13, height: 26, rx: 13 });
  const label = add(node, "text", { "text-anchor": "middle" }, weight === null ? term : `${term} ${signed(weight)}`);
  if (label.getComputedTextLength() + 18 > widest) {
    label.setAttribute("textLength", widest - 18);
    label.setAttribute("lengthAdjust", "spacingAndGlyphs");
  }
  const width = Math.min(label.getComputedTextLength() + 18, widest);
  box.setAttribute("x", -width / 2);
  box.setAttribute("width", width);
  node.onclick = () => {
    choose(term);
    drawing.querySelector(".centre").focus({ preventScroll: true });
  };
  node.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    node.onclick();
  };
  return { node, width };
}

// Neighbours stand in two curved columns, or on a phone in one, so that labels cannot overlap.
function layOut(graph, centre, neighbours, width) {
  const isNarrow = width < 600;
  const rows = isNarrow ? neighbours.length : Math.ceil(neighbours.length / 2);
  const height = Math.max(rows, 2) * 36 + 36;
  const places = new Map();
  const place = (number, x, y) => {
    const drawn = drawNode(graph, number, number === centre, (isNarrow ? width / 2 : width / 4) - 8);
    const margin = drawn.width / 2 + 4;
    places.set(number, [Math.min(Math.max(x, margin), width - margin), y]);
    drawn.node.setAttribute("transform", `translate(${places.get(number)})`);
  };
  place(centre, isNarrow ? 0 : width / 2, height / 2);
  neighbours.forEach((number, at) => {
    const fall = (2 * (at % rows) + 1) / rows - 1;
    const reach = (width / 2 - 62) * Math.sqrt(1 - 0.7 * fall * fall);
    place(number, isNarrow ? width : width / 2 + (at < rows ? -reach : reach), height / 2 + fall * rows * 18);
  });
  drawing.setAttribute("height", height);
  drawing.setAttribute("viewBox", `0 0 ${width} ${height}`); // So that it shrinks to fit paper.
  return places;
}

function draw() {
  const graph = graphs[domain.selectedIndex];
  const word = typed();
  const centre = graph.terms.indexOf(word);
  drawing.replaceChildren();
  if (centre < 0) {
    drawing.setAttribute("height", 0);
    byId("graph-status").textContent = word
      ? `“${word}” is not among the ${graph.terms.length.toLocaleString("en")} adjectives that ${graph.domain} pairs most often.`
      : "";
    return;
  }
  const width = drawing.clientWidth;
  const own = graph.edges.filter(([a, b]) => a === centre || b === centre);
  const shown = own.slice(0, width < 600 ? 12 : 20);
  const neighbours = shown.map(([a, b]) => (a === centre ? b : a));
  neighbours.sort((a, b) => graph.weights[b] - graph.weights[a]);
  const places = layOut(graph, centre, neighbours, width);
  const among = graph.edges.filter(([a, b]) => neighbours.includes(a) && neighbours.includes(b));
  for (const edge of among.slice(0, width < 600 ? 0 : 25)) drawEdge(graph, edge, places, true);
  for (const edge of shown) drawEdge(graph, edge, places, false);
  byId("graph-status").textContent = `“${word}” in ${graph.domain}: ${shown.length} of its ${own.length} commonest neighbours.`;
}

domain.append(...graphs.map((graph) => new Option(graph.domain)));
domain.onchange = () => {
  const graph = graphs[domain.selectedIndex];
  choose(graph.terms.includes(typed()) ? typed() : graph.start);
};
search.addEventListener("input", draw);
let drawnWidth = innerWidth; // A phone's keyboard changes only the height, and must not cost the focus.
addEventListener("resize", () => {
  if (drawnWidth !== innerWidth) draw();
  drawnWidth = innerWidth;
});
draw();
