// The card that describes a result, a segment, or a pair of segments.

const MOST_BLOCKS = 50;

const link = (text, onclick) => element("button", { className: "link", onclick }, text);
const endName = (which, end) => "AB"[which] + "₁₂"[end];

/** What follows a list that was cut after MOST_BLOCKS items. */
const andMore = ({ length }) =>
  length > MOST_BLOCKS ? ` and ${grouped(length - MOST_BLOCKS)} more` : "";

function showCard({ row, selected, result }) {
  byId("details").hidden = row === null && !selected.length;
  byId("previous").hidden = byId("next").hidden = row === null;
  byId("hint").hidden = !editor || selected.length !== 1;
  const mark = row === null ? null : result.mark(row);
  const title = mark?.name ?? (selected.length > 1 ? "two segments" : "segment");
  byId("subject").replaceChildren(mark ? swatch(mark) : "", element("span", {}, title));
  byId("facts").replaceChildren(...(mark ? rowBlocks(result, row) : selected.map(segmentBlock)));
}

function rowBlocks(result, row) {
  const cells = new Map(result.columns.map((column) => [column.name, cellText(column, row)]));
  const ends = result.ends(row).flatMap((end) => [...end]);
  const coordinates = ends.flatMap((value, i) => {
    const name = ["x", "y", "x2", "y2"][i];
    const exact = cells.get(`exact ${name}`);
    return [[name, `${value}`], ...(exact === `${value}` ? [] : [[`exact ${name}`, exact]])];
  });
  const [segments, features, shells] = [
    result.segments(row),
    result.features(row),
    result.shells(row),
  ];
  const listed = ["segments", segments.slice(0, MOST_BLOCKS).join(", ") + andMore(segments)];
  const own = [...cells].filter(([name, cell]) => !Array.isArray(cell) && !isExact(name));
  const byFeature = [...cells].filter(([, cell]) => Array.isArray(cell));
  const rounded = !cells.has("exact x") && result.mark(row).name !== "piece";
  const atPoint = (i) => byFeature.map(([name, texts]) => [name, texts[i]]);
  const part = (xy, i) => link(`Part ${i + 1}`, () => camera.jump(closeUp(xy)));
  return [
    block(
      element("h4", {}, labelsOf(row)),
      facts([...coordinates, listed, ...own], "figures"),
      rounded ? faint("Coordinates are rounded.") : "",
    ),
    shells.length > 1 ? block(...shells.slice(0, MOST_BLOCKS).map(part), andMore(shells)) : "",
    ...Array.from(features.slice(0, MOST_BLOCKS), (each, i) => featureBlock(each, atPoint(i))),
    andMore(features) && block(faint(andMore(features))),
  ];
}

function cellText({ cells, unit }, row) {
  if (typeof cells[row] !== "number") return cells[row];
  return Number.isNaN(cells[row]) ? "" : `${cells[row]}${unit === "°" ? "" : " "}${unit}`.trim();
}

function segmentBlock(number, which) {
  const { path, xy } = state.drawing.segment(number);
  const names = editor ? [endName(which, 0), endName(which, 1)] : ["from", "to"];
  const points = names.map((name, i) => [name, pointText(xy.subarray(2 * i))]);
  return featureBlock(path.feature, [], facts([...points, ["segment", `${number}`]], "figures"));
}

/** `atPoint` has the attributes that vary along the feature, with their values at the result. */
function featureBlock(feature, atPoint, ends = "") {
  const label = element("h3", { className: "grow" }, isolated(state.drawing.labelOf(feature)));
  const results = link("List its results", () => listFeature(feature));
  return block(
    element("div", { className: "bar" }, label, results),
    element("small", {}, isolated(fileNameOf(feature))),
    ends,
    facts([...new Map([...atPoint, ...state.drawing.attributesOf(feature)])]),
  );
}
