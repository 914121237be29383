// Lighting a unit or a link: in the trees, in the text and in the footer.

const NAMED_PARTS = 4; // the footer names so many of a relation's nuclei and markers

let pinned = null; // stays lit whatever the pointer passes over
let lit = [];

function lightWhenPointed(subject, element) {
  element.onpointerenter = () => pinned || lightAndRead(subject);
  element.onpointerleave = () => pinned || light(null);
}

function lightWhenReached(subject, element) {
  lightWhenPointed(subject, element);
  element.onfocus = () => element.matches(":focus-visible") && lightAndRead(subject);
  element.onblur = () => light(pinned);
}

function pin(subject) {
  if (pinned?.label) pinned.label.ariaPressed = false;
  pinned = subject;
  lightAndRead(subject);
}

function lightAndRead(subject) {
  light(subject);
  if (subject) scrollTextTo(subject);
}

/** Lights `subject` alone, or nothing if it is null. */
function light(subject) {
  for (const element of lit) delete element.dataset.lit;
  lit = [];
  byId("status").replaceChildren();
  if (!subject) return;
  if (subject.kind === "edge") lightEdge(subject);
  else for (const diagram of diagrams) (subject.kind ? lightRelation : lightSpan)(diagram, subject);
  if (subject !== pinned) return;
  if (subject.label) subject.label.ariaPressed = true;
  add(byId("status"), "p", "", "Pinned. Esc lets go.");
}

function lightElements(elements, role) {
  for (const element of elements) {
    element.dataset.lit = role;
    lit.push(element);
  }
}

function lightExtent(diagram, extent, role) {
  // An EDU reaches beyond the extent where the two trees cut the text differently, and is lit all the same.
  const belongs = (unit) => !unit.children.length || within(unit.extent, extent);
  const edus = overlapping(diagram.edus, extent);
  const leaves = overlapping(diagram.leaves, extent).filter(belongs);
  lightElements([...edus.map((edu) => edu.words), ...leaves.map((unit) => unit.leaf)], role);
}

function describe(diagram, words = "") {
  return add(byId("status"), "p", "", (diagram.title && `${diagram.title}: `) + words);
}

function lightSpan(diagram, { extent }) {
  const unit = diagram.byKey.get(String(extent));
  describe(diagram, unit ? `${unit.children.length ? "EDUs" : "EDU"} ${unit.name}` : "no such span");
  lightExtent(diagram, extent, "span");
}

/** In its own tree, the link. In the other, whichever is over the same span. */
function lightRelation(diagram, pointed) {
  const link = diagram === pointed.diagram ? pointed : diagram.byKey.get(pointed.parent.key)?.links[0];
  if (!link) return lightSpan(diagram, pointed);
  const parts = link.parts.map((unit, i) => ({
    extent: unit.extent,
    name: `${unit.satellite ? "satellite" : "nucleus"} ${unit.name}`,
    role: unit.satellite ? "satellite" : link.kind === "fan" && i % 2 ? "other" : "nucleus",
  }));
  lightLink(link, parts);
}

function lightEdge(edge) {
  const [source, target] = edge.name.split(" → ");
  lightLink(edge, [
    { extent: edge.source, name: `secondary edge from ${source}`, role: "satellite" },
    { extent: edge.target, name: `to ${target}`, role: "nucleus" },
  ]);
}

function lightLink(link, parts) {
  const { diagram, group, markers } = link;
  for (const { extent, role } of parts) lightExtent(diagram, extent, role);
  lightElements(markers, "marker");
  lightElements(group ? [group] : [], "link");

  const line = describe(diagram);
  add(line, "b", "", link.relation);
  line.append(` ${link.confidence ?? ""} `);
  for (const { name, role } of parts.slice(0, NAMED_PARTS)) {
    add(line, "span", "", name).dataset.lit = role;
    line.append(" ");
  }
  if (parts.length > NAMED_PARTS) line.append(`and ${parts.length - NAMED_PARTS} more `);
  const words = [...new Set(markers.map((marker) => marker.textContent))].slice(0, NAMED_PARTS);
  if (words.length) add(line, "i", "", `marked by “${words.join("”, “")}”`);
}
