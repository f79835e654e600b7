// Draws the sentiment graph around one term. Text only ever enters the page as textContent.
"use strict";
const byId = (id) => document.getElementById(id);
const graphs = JSON.parse(byId("graph-data").textContent);
const [domain, search, drawing] = ["graph-domain", "graph-search", "graph-drawing"].map(byId);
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
  add(line, "title", {}, `${graph.terms[a]}, ${graph.terms[b]}: ${coherent} coherent, ${opposite} opposite`);
}

function drawNode(graph, number, [x, y], isCentre) {
  const [term, weight] = [graph.terms[number], graph.weights[number]];
  const side = weight > 0 ? "positive" : weight < 0 ? "negative" : "";
  const node = add(drawing, "g", {
    class: `node ${side} ${isCentre ? "centre" : ""}`,
    transform: `translate(${x} ${y})`,
    tabindex: 0,
    role: "button",
  });
  add(node, "title", {}, `${term}: weight ${weight}`);
  const box = add(node, "rect", { y: -13, height: 26, rx: 13 });
  const width = add(node, "text", { "text-anchor": "middle" }, term).getComputedTextLength() + 18;
  box.setAttribute("x", -width / 2);
  box.setAttribute("width", width);
  node.onclick = () => { search.value = term; draw(); };
  node.onkeydown = (event) => event.key === "Enter" && node.onclick();
}

// Neighbours stand in two curved columns, so that labels cannot overlap at any width.
function layOut(centre, neighbours, width) {
  const rows = Math.ceil(neighbours.length / 2);
  const height = Math.max(rows, 2) * 40 + 40;
  const places = new Map([[centre, [width / 2, height / 2]]]);
  neighbours.forEach((number, at) => {
    const fall = (2 * (at % rows) + 1) / rows - 1;
    const reach = (width / 2 - 62) * Math.sqrt(1 - (width < 500 ? 0.2 : 0.85) * fall * fall);
    places.set(number, [width / 2 + (at < rows ? -reach : reach), height / 2 + fall * rows * 20]);
  });
  drawing.setAttribute("height", height);
  return places;
}

function draw() {
  const graph = graphs[domain.selectedIndex];
  const word = search.value.trim().toLowerCase();
  const centre = graph.terms.indexOf(word);
  const near = graph.terms.filter((term) => term.startsWith(word)).slice(0, 30);
  byId("graph-terms").replaceChildren(...near.map((term) => new Option(term)));
  drawing.replaceChildren();
  if (centre < 0) {
    drawing.setAttribute("height", 0);
    byId("graph-status").textContent = word
      ? `“${word}” is not among the ${graph.terms.length} terms on this domain's commonest edges.`
      : "Type a word.";
    return;
  }
  const width = drawing.clientWidth;
  const own = graph.edges.filter(([a, b]) => a === centre || b === centre);
  const shown = own.slice(0, width < 500 ? 14 : 20);
  const neighbours = shown.map(([a, b]) => (a === centre ? b : a));
  neighbours.sort((a, b) => graph.weights[b] - graph.weights[a]);
  const places = layOut(centre, neighbours, width);
  const among = graph.edges.filter(([a, b]) => neighbours.includes(a) && neighbours.includes(b));
  for (const edge of among.slice(0, 25)) drawEdge(graph, edge, places, true);
  for (const edge of shown) drawEdge(graph, edge, places, false);
  for (const [number, place] of places) drawNode(graph, number, place, number === centre);
  byId("graph-status").textContent = `“${word}” in ${graph.domain}: ${shown.length} of ${own.length} neighbours.`;
}

domain.append(...graphs.map((graph) => new Option(graph.domain)));
search.value = graphs[0].start;
domain.onchange = search.oninput = window.onresize = draw;
draw();
