"use strict";
// Draws the diagrams that page.py wrote into the page. The geometry follows layout.py and svg.py.
// Users' text enters the page only through textContent, and nothing recurses on a tree's depth.

const COLUMN = 140,
  LEVEL = 64,
  TOP = 22,
  PILL = 9,
  RISE = 22; // pixels
const MIN_COLUMNS = 5; // of the overview
const STEP = 5; // how many parts one click unfolds a span into

const main = document.querySelector("main");
const footer = document.querySelector("footer");
const diagrams = JSON.parse(document.getElementById("diagrams").textContent).map(prepare);
const open = new Set(); // keys of unfolded spans; a span that both trees have folds in both
let lit = [];

function add(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function addShape(parent, tag, className, attributes = {}) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries({ class: className, ...attributes }))
    shape.setAttribute(name, value);
  return parent.appendChild(shape);
}

function place(element, x, y, width) {
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: width ? `${width}px` : "" });
  return element;
}

// Setting up

function prepare(diagram) {
  const byKey = new Map(diagram.units.map((unit) => [String(unit.extent), unit]));
  for (const [key, unit] of byKey) {
    Object.assign(unit, { key, diagram, children: unit.children.map((extent) => byKey.get(String(extent))) });
    unit.nuclei = unit.children.filter((child) => !child.satellite);
    for (const child of unit.children) child.parent = unit;
  }
  for (const unit of [...diagram.units].reverse()) {
    unit.faults = unit.children.reduce((sum, child) => sum + child.faults, unit.differences.length ? 1 : 0);
  }
  const section = add(main, "section");
  if (diagram.title) add(section, "h2", "", diagram.title);
  section.onscroll = () => {
    for (const other of main.children)
      if (other.scrollLeft !== section.scrollLeft) other.scrollLeft = section.scrollLeft;
  };
  return Object.assign(diagram, {
    byKey,
    section,
    root: diagram.units[0],
    canvas: add(section, "div", "tree"),
  });
}

function writeText(diagram) {
  diagram.pane = add(document.querySelector("aside"), "section");
  if (diagram.title) add(diagram.pane, "h2", "", diagram.title);
  const leaves = diagram.units.filter((unit) => !unit.children.length);
  let paragraph;
  diagram.words = diagram.texts.map((text, i) => {
    if (!i || diagram.paragraphs[i] !== diagram.paragraphs[i - 1]) paragraph = add(diagram.pane, "p");
    const words = add(paragraph, "span", "", text);
    paragraph.append(" ");
    words.dataset.number = i + 1;
    words.onclick = () => getSelection().isCollapsed && reveal(leaves[i]);
    return words;
  });
}

// Folding

const isOpen = (unit) => unit.children.length > 0 && open.has(unit.key);
const size = (unit) => unit.extent[1] - unit.extent[0];
const twins = (unit) => diagrams.map((diagram) => diagram.byKey.get(unit.key)).filter(Boolean);

/** The units in sight at and below `top`, in preorder. */
function shown(top) {
  const units = [];
  for (const stack = [top]; stack.length;) {
    const unit = stack.pop();
    units.push(unit);
    if (isOpen(unit)) for (const child of [...unit.children].reverse()) stack.push(child);
  }
  return units;
}

/** Where columns begin and end. Two trees share them, so that the same words stand one above the other. */
function edges(units) {
  return [...new Set(units.flatMap((unit) => unit.extent))].sort((a, b) => a - b);
}

/** Unfold `top`, and then the largest spans below it for as long as they fit into `columns`. */
function unfold(top, columns) {
  const showing = () => twins(top).flatMap(shown);
  open.add(top.key);
  for (;;) {
    const folded = showing().filter((unit) => unit.children.length && !open.has(unit.key));
    const fits = folded
      .sort((a, b) => size(b) - size(a))
      .slice(0, columns)
      .some((unit) => {
        open.add(unit.key);
        return edges(showing()).length <= columns + 1 || !open.delete(unit.key);
      });
    if (!fits) return;
  }
}

function toggle(unit) {
  const before = unit.number.getBoundingClientRect();
  if (!open.delete(unit.key)) unfold(unit, STEP);
  draw();
  // The number stays under the pointer, and the other tree scrolls to the same span.
  const [after, { section }] = [unit.number.getBoundingClientRect(), unit.diagram];
  section.scrollBy(after.x - before.x, after.y - before.y);
  for (const twin of twins(unit).filter((twin) => twin.diagram.shown.includes(twin))) {
    twin.diagram.section.scrollTo(section.scrollLeft, section.scrollTop + twin.y - unit.y);
  }
  unit.number.focus({ preventScroll: true });
}

function reveal(leaf) {
  for (let unit = leaf.parent; unit; unit = unit.parent) open.add(unit.key);
  draw();
  leaf.number.scrollIntoView({ block: "center", inline: "center" });
  lightSpan(leaf);
}

function showTop() {
  draw();
  for (const { section } of diagrams) section.scrollTo(diagrams[0].root.x - section.clientWidth / 2, 0);
}

function overview() {
  open.clear();
  unfold(
    diagrams[0].root,
    Math.max(MIN_COLUMNS, Math.floor((diagrams[0].section.clientWidth - 40) / COLUMN)),
  );
  showTop();
}

function unfoldAll() {
  for (const diagram of diagrams) for (const key of diagram.byKey.keys()) open.add(key);
  showTop();
}

// Drawing

function draw() {
  for (const diagram of diagrams) diagram.shown = shown(diagram.root);
  const columns = new Map(edges(diagrams.flatMap((diagram) => diagram.shown)).map((edge, i) => [edge, i]));
  for (const diagram of diagrams) {
    const { canvas, shown: units } = diagram;
    layOut(units, columns);
    canvas.replaceChildren();
    canvas.style.width = `${(columns.size - 1) * COLUMN}px`;
    const lines = addShape(canvas, "svg", "", { width: 1, height: 1 });
    for (const unit of units) drawUnit(unit, canvas, lines);
    diagram.leaves = units.filter((unit) => !isOpen(unit));
    const bottom = diagram.leaves.reduce((y, { leaf }) => Math.max(y, leaf.offsetTop + leaf.offsetHeight), 0);
    canvas.style.height = `${bottom}px`;
  }
}

function layOut(units, columns) {
  for (const unit of units) {
    [unit.left, unit.right] = unit.extent.map((edge) => columns.get(edge) * COLUMN);
    unit.y = unit.parent ? unit.parent.y + LEVEL : TOP;
  }
  for (const unit of [...units].reverse()) {
    unit.x = isOpen(unit) ? (unit.nuclei[0].x + unit.nuclei.at(-1).x) / 2 : (unit.left + unit.right) / 2;
  }
}

function drawUnit(unit, canvas, lines) {
  const mark = unit.differences.includes("span") ? "span" : "";
  addShape(lines, "path", `line ${mark}`, { d: `M${unit.left + 6} ${unit.y}H${unit.right - 6}` });
  unit.number = place(
    add(canvas, unit.children.length ? "button" : "span", `number ${mark}`, unit.name),
    unit.x,
    unit.y,
  );
  whenPointed([unit.number], () => lightSpan(unit));
  if (unit.children.length) {
    unit.number.setAttribute("aria-expanded", isOpen(unit));
    unit.number.onclick = () => toggle(unit);
  }
  if (!isOpen(unit)) return drawLeaf(unit, canvas);
  if (unit.nuclei.length > 1) drawFan(unit, canvas, lines);
  else addShape(lines, "path", "", { d: `M${unit.x} ${unit.y}v${LEVEL}` });
  unit.children.forEach((child, i) => {
    if (child.satellite) drawArc(child, unit.children[child.x < unit.x ? i + 1 : i - 1], canvas, lines);
  });
}

function drawLeaf(unit, canvas) {
  const text = unit.diagram.texts[unit.head];
  const folded = unit.children.length > 0;
  unit.leaf = add(canvas, "div", folded ? "leaf folded" : "leaf", folded ? "" : text);
  place(unit.leaf, unit.left + 6, unit.y + PILL + 4, unit.right - unit.left - 12).dir = "auto";
  if (!folded) return;
  add(unit.leaf, "q", "", text);
  add(unit.leaf, "small", "", `${unit.span[1] - unit.span[0]} EDUs`).dir = "ltr";
  if (unit.faults)
    add(unit.leaf, "small", "inside", unit.faults > 1 ? `${unit.faults} differences` : "1 difference");
  unit.leaf.onclick = () => toggle(unit);
  whenPointed([unit.leaf], () => lightSpan(unit));
}

/** From a satellite to its nucleus, labelled on the stretch before its `neighbour`. */
function drawArc(satellite, neighbour, canvas, lines) {
  const { x, parent } = satellite;
  const side = Math.sign(parent.x - x);
  const end = parent.nuclei.at(side > 0 ? 0 : -1).x - side * 6;
  const [y, bend] = [satellite.y - PILL, side * Math.min(Math.abs(end - x) / 2, COLUMN / 2)];
  const curve = `M${x} ${y}q${bend / 4} ${-RISE} ${bend} ${-RISE}H${end - bend}q${bend * 0.75} 0 ${bend} ${RISE}`;
  const link = drawLink(satellite, "arc", curve, (x + neighbour.x) / 2, y - RISE - 8, canvas, lines);
  addShape(link, "path", "tip", { d: `M${end} ${y}l${-side * 8.5} -4l${side * 5.5} -5z` });
}

function drawFan(unit, canvas, lines) {
  const rays = unit.nuclei.map((nucleus) => `M${unit.x} ${unit.y + 30}L${nucleus.x} ${nucleus.y - PILL}`);
  const link = drawLink(unit.nuclei[0], "fan", rays.join(""), unit.x, unit.y + 21, canvas, lines);
  if (unit.artificial) link.setAttribute("stroke-dasharray", "2 4");
}

function drawLink(child, kind, d, x, y, canvas, lines) {
  const marks = [kind, ...child.parent.differences.filter((difference) => difference !== "span")].join(" ");
  const link = addShape(lines, "g", `link ${marks}`);
  addShape(link, "path", "", { d });
  addShape(link, "path", "grip", { d });
  const label = place(add(canvas, "span", `label ${marks}`), x, y);
  add(label, "b", "", child.relation);
  add(label, "small", "", child.confidence);
  label.tabIndex = 0;
  whenPointed([link, label], () => lightRelation(child, link));
  return link;
}

// Pointing

function whenPointed(elements, light) {
  for (const element of elements) {
    element.onpointerenter = element.onfocus = light;
    element.onpointerleave = element.onblur = dim;
  }
}

const hint = footer.textContent;

function dim() {
  for (const element of lit) element.removeAttribute("data-lit");
  document.querySelector(".pointed")?.classList.remove("pointed");
  lit = [];
  footer.textContent = hint;
}

function light(unit, role) {
  const [start, end] = unit.span;
  const leaves = unit.diagram.leaves.filter(({ span }) => start <= span[0] && span[1] <= end);
  for (const element of [...leaves.map(({ leaf }) => leaf), ...unit.diagram.words.slice(start, end)]) {
    element.dataset.lit = role;
    lit.push(element);
  }
}

function scrollTextTo(diagram, edu) {
  const [word, pane] = [diagram.words[edu], diagram.pane].map((element) => element.getBoundingClientRect());
  if (word.top < pane.top + 40 || word.bottom > pane.bottom)
    diagram.pane.scrollBy(0, word.top - pane.top - pane.height / 3);
}

function describe(diagram, ...words) {
  const line = add(footer, "p", "", diagram.title && `${diagram.title}: `);
  line.append(...words);
  return line;
}

function lightSpan(pointed) {
  dim();
  footer.replaceChildren();
  for (const diagram of diagrams) {
    const unit = diagram.byKey.get(pointed.key);
    describe(diagram, unit ? `${unit.children.length ? "EDUs" : "EDU"} ${unit.name}` : "no such span");
    if (!unit) continue;
    light(unit, "span");
    scrollTextTo(diagram, unit.span[0]);
  }
}

/** Lights the relation that `child` has, and whichever the other tree has over the same span. */
function lightRelation(child, link) {
  dim();
  footer.replaceChildren();
  link.classList.add("pointed");
  for (const diagram of diagrams) {
    const parent = diagram.byKey.get(child.parent.key);
    if (!parent?.children.length) describe(diagram, parent ? "one EDU" : "no such span");
    else lightParts(parent === child.parent ? child : parent.children.find((unit) => unit.relation));
  }
}

function lightParts(child) {
  const { parent, diagram } = child;
  const parts = parent.children.filter((unit) => !unit.satellite || unit === child);
  const line = describe(diagram);
  add(line, "b", "", child.relation);
  line.append(` ${child.confidence} `);
  parts.forEach((unit, i) => {
    const role = unit.satellite ? "satellite" : child.satellite || i % 2 === 0 ? "nucleus" : "other";
    light(unit, role);
    if (i < 6)
      add(line, "span", "", `${unit.satellite ? "satellite" : "nucleus"} ${unit.name}`).dataset.lit = role;
    line.append(i === 6 ? "…" : " ");
  });
  scrollTextTo(diagram, parts[1].span[0]);
}

document.body.classList.toggle("comparing", diagrams.length > 1);
document.getElementById("overview").onclick = overview;
document.getElementById("unfold").onclick = unfoldAll;
diagrams.forEach(writeText);
overview();
