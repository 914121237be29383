// The one or two trees that page.py wrote into the page; diagram.py describes their fields.
//
// A unit is an EDU or a span, and a link is a relation: an arc, a fan or a secondary edge. Each has an extent,
// on an axis that both trees share. No script recurses on a tree's depth.

const diagrams = JSON.parse(byId("diagrams").textContent).map(prepare);

function prepare(diagram) {
  const byKey = new Map(diagram.units.map((unit) => [String(unit.extent), unit]));
  for (const [key, unit] of byKey) {
    Object.assign(unit, { key, diagram, children: unit.children.map((extent) => byKey.get(String(extent))) });
    unit.nuclei = unit.children.filter((child) => !child.satellite);
    for (const child of unit.children) child.parent = unit;
  }
  for (const unit of [...diagram.units].reverse()) {
    unit.faults = unit.children.reduce((sum, child) => sum + child.faults, unit.differences.length ? 1 : 0);
    unit.links = linksBelow(unit);
  }
  diagram.edges = diagram.edges.map((edge, i) => ({ ...edge, diagram, kind: "edge", keys: [`edge,${i}`] }));
  const links = [...diagram.units.flatMap((unit) => unit.links), ...diagram.edges];
  for (const link of links) link.markers = []; // elements of the running text
  return Object.assign(diagram, {
    byKey,
    links,
    linksByKey: new Map(links.flatMap((link) => link.keys.map((key) => [key, link]))),
    root: diagram.units[0],
    edus: diagram.units.filter((unit) => !unit.children.length),
  });
}

/** The relations between the children of `parent`. Markers name a link by one of its `keys`. */
function linksBelow(parent) {
  function link(kind, bearers, parts) {
    const { relation, confidence, doubtful, diagram } = bearers[0];
    const keys = bearers.map((unit) => `${kind},${unit.cut}`);
    return { kind, keys, relation, confidence, doubtful, diagram, parent, parts, extent: parent.extent };
  }
  if (parent.nuclei.length > 1) return [link("fan", parent.nuclei, parent.nuclei)];
  const inOrder = (units) => units.sort((a, b) => a.span[0] - b.span[0]);
  const satellites = parent.children.filter((child) => child.satellite);
  return satellites.map((satellite) => link("arc", [satellite], inOrder([satellite, ...parent.nuclei])));
}

const size = ({ extent }) => extent[1] - extent[0];
const overlaps = (a, b) => a[0] < b[1] && b[0] < a[1];
const within = (inner, outer) => outer[0] <= inner[0] && inner[1] <= outer[1];

/** Of units that stand side by side, those that overlap `extent`. */
function overlapping(units, [start, end]) {
  function firstThat(holds) {
    let [low, high] = [0, units.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      [low, high] = holds(units[middle].extent) ? [low, middle] : [middle + 1, high];
    }
    return low;
  }
  return units.slice(
    firstThat((extent) => extent[1] > start),
    firstThat((extent) => extent[0] >= end),
  );
}

/** The unit itself, and the other tree's over the same words. */
const twins = (unit) => diagrams.map((diagram) => diagram.byKey.get(unit.key)).filter(Boolean);

const plainText = (text) => text.runs.map(([words]) => words).join("");
