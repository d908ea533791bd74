// The card that describes a result, a segment, or a pair of segments.
"use strict";

const MOST_BLOCKS = 50;

class Card {
  #subject = "";

  /** `on.part(xy)` and `on.feature(feature)` follow the card's links. */
  constructor(state, on) {
    Object.assign(this, { state, on });
  }

  show() {
    const { row, selected, result } = this.state;
    const subject = `${row};${selected}`;
    byId("details").hidden = row === null && !selected.length;
    byId("previous").hidden = byId("next").hidden = row === null;
    byId("hint").hidden = !payload.editable || selected.length !== 1;
    const mark = row === null ? null : result.mark(row);
    const title = mark?.name ?? (selected.length > 1 ? "two segments" : "segment");
    byId("subject").replaceChildren(mark ? markSwatch(mark) : "", element("span", {}, title));
    byId("facts").replaceChildren(...(row === null ? this.#segments() : this.#row(row)));
    if (subject !== this.#subject) byId("card-body").scrollTop = 0;
    this.#subject = subject;
  }

  #row(row) {
    const { result } = this.state;
    const cells = new Map(result.columns.map((column) => [column.name, cellText(column, row)]));
    const ends = result.ends(row).flatMap((end) => [...end]);
    const coordinates = ends.flatMap((value, i) => {
      const name = ["x", "y", "x2", "y2"][i];
      const exact = cells.get(`exact ${name}`);
      return [[name, `${value}`], ...(exact === `${value}` ? [] : [[`exact ${name}`, exact]])];
    });
    const segments = result.segments?.(row) ?? [];
    const listed = ["segments", segments.slice(0, MOST_BLOCKS).join(", ") + andMore(segments)];
    const [byFeature, own] = [true, false].map((wanted) =>
      [...cells].filter(([name, cell]) => Array.isArray(cell) === wanted && !isExact({ name })),
    );
    const rounded = !cells.has("exact x") && result.mark(row).name !== "piece";
    const features = result.features(row);
    const atPoint = (i) => byFeature.map(([name, texts]) => [name, texts[i]]);
    return [
      block(
        element("h4", {}, labelsOf(this.state, row)),
        facts([...coordinates, listed, ...own], "figures"),
        rounded ? faint("Coordinates are rounded.") : "",
      ),
      this.#parts(row),
      ...Array.from(features.slice(0, MOST_BLOCKS), (each, i) => this.#feature(each, atPoint(i))),
      andMore(features) && block(faint(andMore(features))),
    ];
  }

  #parts(row) {
    const shells = this.state.result.shells(row);
    if (shells.length < 2) return "";
    const link = (xy, i) =>
      element("button", { className: "link", onclick: () => this.on.part(xy) }, `Part ${i + 1}`);
    const links = shells.slice(0, MOST_BLOCKS).map(link);
    return block(faint(counted(shells.length, "part")), ...links, andMore(shells));
  }

  #segments() {
    const { drawing, selected } = this.state;
    return selected.map((number, which) => {
      const { path, xy } = drawing.segment(number);
      const names = payload.editable ? [endName(which, 0), endName(which, 1)] : ["from", "to"];
      const points = names.map((name, i) => [name, pointText(xy.subarray(2 * i))]);
      const ends = facts([...points, ["segment", `${number}`]], "figures");
      return this.#feature(path.feature, [], ends);
    });
  }

  /** `atPoint` has the attributes that vary along the feature, with their values at the result. */
  #feature(feature, atPoint, ...more) {
    const { drawing } = this.state;
    // The attributes of a drawn line are in the form below, while it is the one selected last.
    const attributes = feature === featureInForm(this.state) ? [] : drawing.attributesOf(feature);
    const file = element("small", {}, isolated(fileNameOf(feature)));
    const label = element("h3", { className: "grow" }, isolated(drawing.labelOf(feature)));
    const onclick = () => this.on.feature(feature);
    const link = element("button", { className: "link", onclick }, "List its results");
    return block(
      element("div", { className: "bar" }, label, link),
      file,
      ...more,
      facts([...new Map([...atPoint, ...(attributes ?? [])])]),
      attributes ? "" : faint("Its attributes are left out of this page."),
    );
  }
}

/** What follows a list that was cut after MOST_BLOCKS items. */
const andMore = ({ length }) =>
  length > MOST_BLOCKS ? ` and ${grouped(length - MOST_BLOCKS)} more` : "";

function cellText({ cells, unit }, row) {
  if (typeof cells[row] !== "number") return cells[row];
  return Number.isNaN(cells[row]) ? "" : `${cells[row]}${unit === "°" ? "" : " "}${unit}`.trim();
}

/** The engine's verdict on the two selected segments, or null to put it away. */
function showPair(pair) {
  byId("pair").hidden = !pair;
  if (!pair) return;
  for (const [i, item] of [...byId("cases").children].entries())
    item.ariaCurrent = i + 1 === pair.case;
  const rows = [
    ["t", pair.t],
    ["u", pair.u],
    ["shared", pair.shared.map(pointText).join(" to ") || "nothing"],
  ];
  byId("pair-facts").replaceChildren(facts(rows, "figures"));
}
