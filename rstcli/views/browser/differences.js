// Where two trees differ, by kind, as comparison.py marked them.

function listDifferences() {
  const [predicted, gold] = diagrams;
  const differing = (diagram, kind) => diagram.units.filter((unit) => unit.differences.includes(kind));
  const lonely = (diagram, spans) =>
    differing(diagram, "span")
      .filter((unit) => unit.children.length > 0 === spans)
      .map(lonelyPlace);
  const disputed = (kind, nameOf) => differing(predicted, kind).map((unit) => disputedPlace(unit, nameOf));
  listPlaces(
    {
      "EDU only predicted": lonely(predicted, false),
      "EDU only in gold": lonely(gold, false),
      "Span only predicted": lonely(predicted, true),
      "Span only in gold": lonely(gold, true),
      Nuclearity: disputed("nuclearity", nuclearityOf),
      Relation: disputed("relation", (unit) => unit.links[0].relation),
    },
    "difference",
  );
}

const nuclearityOf = (unit) => unit.children.map((child) => (child.satellite ? "S" : "N")).join("");

function lonelyPlace(unit) {
  const opening = plainText(unit.diagram.texts[unit.span[0]]).slice(0, QUOTED);
  return { subject: unit.links[0] ?? unit, label: `${unit.name}: ${opening}` };
}

function disputedPlace(unit, nameOf) {
  const [predicted, gold] = twins(unit).map(nameOf);
  return { subject: unit.links[0], label: `${unit.name}: ${predicted}, gold ${gold}` };
}
