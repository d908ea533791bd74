// The cards that describe a result, a segment, or a pair of segments.
"use strict";

function showDetails(state, onClose) {
  const card = byId("details");
  const { row, selected } = state;
  card.hidden = row === null && !selected.length;
  if (card.hidden) return;
  const [heading, ...blocks] =
    row === null ? describeSegments(state) : describeRow(state.result, row);
  heading.append(
    element("button", { onclick: onClose, ariaLabel: "Close", title: "Close (Esc)" }, "×"),
  );
  card.replaceChildren(heading, ...blocks);
}

function describeRow(result, row) {
  const mark = result.mark(row);
  const shape = result.shape(row);
  const fractions = result.fractions?.[row]?.split(" ") ?? [];
  const ends = shape.length > 2 ? [...shape.subarray(0, 2), ...shape.subarray(-2)] : [...shape];
  const coordinates = ends.flatMap((value, i) => {
    const name = ["x", "y", "x2", "y2"][i];
    return [
      [name, `${value}`],
      [`exact ${name}`, fractions[i] !== `${value}` && fractions[i]],
    ];
  });
  const segments = result.segments?.(row);
  const features = result.features(row);
  const cells = [
    ["segments", segments && segments.items.join(", ") + andMore(segments)],
    ...result.columns.map(([name, values]) => [name.replaceAll("_", " "), values[row]]),
  ];
  const rounded = !fractions[0] && mark.name !== "piece";
  return [
    element("h2", {}, markSwatch(mark), element("span", {}, mark.name)),
    block(
      facts([...coordinates, ...cells], "figures"),
      rounded ? element("p", {}, "Coordinates are rounded to the nearest float.") : "",
    ),
    ...features.items.map((feature) => describeFeature(feature)),
    features.more ? block(element("p", {}, andMore(features))) : "",
  ];
}

const andMore = ({ more }) => (more ? ` and ${grouped(more)} more, left out of this page` : "");

function describeSegments({ drawing, selected }) {
  const blocks = selected.map((number, which) => {
    const { path, xy } = drawing.segment(number);
    const names = payload.editable ? [..."₁₂"].map((end) => "AB"[which] + end) : ["from", "to"];
    const points = names.map((name, i) => [name, pointText(xy.subarray(2 * i))]);
    const ends = facts([...points, ["segment", `${number}`]], "figures");
    for (const name of [...ends.querySelectorAll("dt")].slice(0, 2)) {
      name.style.color = `var(--${SELECTION_COLOURS[which]})`;
    }
    return describeFeature(path.feature, ends);
  });
  const title = selected.length > 1 ? "Two segments" : "Segment";
  const hint = payload.editable && selected.length === 1;
  return [
    element("h2", {}, title),
    ...blocks,
    hint ? block(element("p", {}, "Pick another to see their case.")) : "",
  ];
}

function describeFeature(feature, ...more) {
  const attributes = attributesOf(feature);
  const file = input.files.length > 1 ? (input.files[fileOf(feature)]?.name ?? "") : "";
  return block(
    element("h3", {}, labelOf(feature), element("small", {}, file)),
    ...more,
    attributes ? facts(attributes) : element("p", {}, "Its attributes are left out of this page."),
  );
}

/** The engine's verdict on the two selected segments, or null to put the card away. */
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
  const meaning = "t runs from 0 at A₁ to 1 at A₂, and u from 0 at B₁ to 1 at B₂.";
  byId("pair-facts").replaceChildren(
    block(facts(rows, "figures"), pair.t ? element("p", {}, meaning) : ""),
  );
}
