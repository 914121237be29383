// Which spans are unfolded. A span that both trees have folds in both.

const MIN_COLUMNS = 5; // of the overview

const unfolded = new Set(); // keys of units
const isOpen = (unit) => unit.children.length > 0 && unfolded.has(unit.key);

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
function boundaries(units) {
  return [...new Set(units.flatMap((unit) => unit.extent))].sort((a, b) => a - b);
}

/** Unfolds `top`, and then the largest spans below it for as long as they fit into `columns`. */
function unfold(top, columns) {
  const showing = () => twins(top).flatMap(shown);
  unfolded.add(top.key);
  for (;;) {
    const folded = showing().filter((unit) => unit.children.length && !unfolded.has(unit.key));
    const fits = folded
      .sort((a, b) => size(b) - size(a))
      .slice(0, columns)
      .some((unit) => {
        unfolded.add(unit.key);
        return boundaries(showing()).length <= columns + 1 || !unfolded.delete(unit.key);
      });
    if (!fits) return;
  }
}

function foldToOverview() {
  const [{ root, section }] = diagrams;
  unfolded.clear();
  unfold(root, Math.max(MIN_COLUMNS, Math.floor((section.clientWidth - 40) / COLUMN)));
}

function unfoldWhere(wanted) {
  for (const diagram of diagrams) for (const unit of diagram.units) if (wanted(unit)) unfolded.add(unit.key);
}

/** Unfolds each tree until a unit or a link shows, or in a tree that lacks it, the words at its ends. */
function unfoldDownTo(subject) {
  const wholly = subject.children?.length === 0; // the other tree may have several EDUs for this one
  for (const end of subject.kind === "edge" ? [subject.source, subject.target] : [subject.extent])
    unfoldWhere(({ extent }) => overlaps(extent, end) && (wholly || !within(extent, end)));
  if (subject.parts) unfolded.add(subject.parent.key);
}
