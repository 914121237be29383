// The list of differences or of search results, with Previous and Next.

const QUOTED = 60; // characters of the text in a label

let places = []; // each has a `label`, a unit or link as its `subject`, and perhaps a `range` of the text

/** `groups` has a list of places under each heading. */
function listPlaces(groups, noun) {
  const list = byId("places");
  list.replaceChildren();
  places = Object.values(groups).flat();
  for (const [heading, group] of Object.entries(groups).filter(([, group]) => group.length)) {
    const options = Object.assign(add(list, "optgroup"), { label: `${heading} (${group.length})` });
    for (const { label } of group) add(options, "option", "", label).title = label;
  }
  byId("position").textContent = counted(places.length, noun);
  byId("found").hidden = false;
  list.hidden = byId("previous").disabled = byId("next").disabled = !places.length;
}

function goToPlace(index) {
  const { subject, range } = places[index];
  byId("places").selectedIndex = index;
  byId("position").textContent = `${index + 1} of ${places.length}`;
  foldToOverview(); // or the tree would grow wider with every place
  visit(subject);
  CSS.highlights?.set("current", range ? new Highlight(range) : new Highlight());
  if (range) scrollPaneTo(subject.diagram.pane, range.getBoundingClientRect());
}

/** Goes to the next place or, with -1, to the previous one, and round at the ends. */
function stepThroughPlaces(step) {
  const from = byId("places").selectedIndex;
  if (places.length) goToPlace((Math.max(from + step, -1) + places.length) % places.length);
}

function visit(subject) {
  reveal(subject);
  pin(subject);
}
