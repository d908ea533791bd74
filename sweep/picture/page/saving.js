// The drawing as a file. It is written here, so that it can be saved with the server gone.
// A number prints as its shortest decimal, so it reads back the same.

const pathsByFeature = (drawing) => Map.groupBy(drawing.paths, (path) => path.feature);

const { saving } = payload;
const Y_UP = input.yDown ? ", y up" : "";
const FORMATS = {
  ...(input.yDown && { svg: { name: "SVG", write: writeSvg } }),
  wkt: { name: `WKT${Y_UP}`, write: writeWkt },
  geojson: { name: `GeoJSON${Y_UP}`, write: writeGeoJson },
};
let chosenFormat = null; // by the user

for (const [suffix, { name }] of Object.entries(FORMATS))
  byId("format").add(new Option(name, suffix));
byId("format").onchange = ({ target }) => {
  chosenFormat = target.value;
  showLosses(state.drawing);
};

const isSvgId = (label) => /^[\p{L}_]\S*$/u.test(label);

/** What a format cannot hold, of the input and of the attributes that drawn lines were given. */
function lossesOf(suffix, drawing) {
  const paths = suffix === "geojson" || !drawing.given.size ? [] : drawing.pathsOf(drawing.given);
  const pairs = paths.flatMap((path) => drawing.given.get(path.feature));
  const inSvg = (pair) => (isName(pair) ? isSvgId(pair[1]) : ["layer", "stroke"].includes(pair[0]));
  const lost = pairs.filter((pair) => suffix !== "svg" || !inSvg(pair));
  return [...saving.losses[suffix], ...new Set(lost.map(([name]) => `"${name}" of drawn lines`))];
}

/** Until the user chooses, the format is the plainest that loses no more than GeoJSON does. */
function showLosses(drawing) {
  const isPlain = lossesOf("wkt", drawing).every((loss) => saving.losses.geojson.includes(loss));
  const suffix = chosenFormat ?? (input.yDown ? "svg" : isPlain ? "wkt" : "geojson");
  const losses = lossesOf(suffix, drawing).join("; ");
  byId("format").value = suffix;
  byId("losses").textContent = losses && `Saving as ${FORMATS[suffix].name} leaves out: ${losses}.`;
}

function save(drawing) {
  const suffix = byId("format").value;
  const href = URL.createObjectURL(new Blob([FORMATS[suffix].write(drawing)]));
  element("a", { href, download: `drawing.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function writeWkt(drawing) {
  const nested = (items) => (Array.isArray(items[0]) ? listed(items, nested) : items.join(" "));
  const listed = (items, write) => `(${items.map(write).join(", ")})`;
  const line = (paths) => {
    const vertices = paths.flatMap((path) => path.vertices());
    const axes = [0, 1, 2, 3].filter((k) => vertices.some((vertex) => !Number.isNaN(vertex[k])));
    const tag = axes.map((k) => ["", "", "Z", "M"][k]).join("");
    const tagged = ({ type, coordinates, geometries }) => {
      const items = type === "Point" ? [coordinates] : coordinates;
      const body = geometries ? listed(geometries, tagged) : nested(items);
      return [type.toUpperCase(), tag, body].filter(Boolean).join(" ");
    };
    return tagged(geometryOf(paths, "", (vertex) => axes.map((k) => vertex[k])));
  };
  return `${Array.from(pathsByFeature(drawing).values(), line).join("\n")}\n`;
}

/** In the input's own coordinates, with its page size, ids, colours, widths and layers. */
function writeSvg(drawing) {
  const INKSCAPE = "http://www.inkscape.org/namespaces/inkscape";
  const [left, top, right, bottom] = drawing.box;
  const margin = Math.max(right - left, bottom - top) / 50 || 1;
  const size = [right - left, bottom - top].map((length) => length + 2 * margin);
  const viewBox = [left - margin, top - margin, ...size];
  const page = saving.files.find((file) => Object.keys(file.page).length)?.page;
  const root = svgElement("svg", { ...(page ?? { viewBox: viewBox.join(" ") }), fill: "none" });
  root.setAttribute("stroke-width", margin / 10);
  root.setAttributeNS("http://www.w3.org/2000/xmlns/", "xmlns:inkscape", INKSCAPE);
  let [group, groupName] = [root, undefined];
  for (const [feature, paths] of pathsByFeature(drawing)) {
    const { layer, stroke } = Object.fromEntries(drawing.attributesOf(feature));
    if (layer !== groupName) {
      [group, groupName] = [layer ? root.appendChild(svgElement("g", {})) : root, layer];
      if (layer) group.setAttributeNS(INKSCAPE, "inkscape:groupmode", "layer");
      if (layer) group.setAttributeNS(INKSCAPE, "inkscape:label", layer);
    }
    const points = (path) => path.vertices().map(([x, y]) => [x, y]);
    const d = paths.map((path) => `M${points(path).join(" ")}${path.closed ? "Z" : ""}`).join("");
    const shape = svgElement("path", { d, stroke: stroke && stroke !== "none" ? stroke : "black" });
    const file = fileOf(feature);
    const width = saving.files[file]?.widths[feature - input.files[file].firstFeature];
    if (width) shape.setAttribute("stroke-width", width);
    // Any other label is a place in the old file.
    if (isSvgId(drawing.labelOf(feature))) shape.id = drawing.labelOf(feature);
    group.append("\n", shape);
  }
  return `${new XMLSerializer().serializeToString(root)}\n`;
}

// ---- A feature's paths as the geometry that a file would hold, in GeoJSON's shape

const loadedRoles = unpack(saving.roles, Uint8Array);
const loadedParts = unpack(saving.parts, Uint32Array);

/** What the path was in the input. A ring is a closed line that bounds no area. */
const roleOf = (path) => ROLES[loadedRoles[path.origin] ?? 0];

/** A full vertex as GeoJSON has it: with Z if there is one, and then with M. */
const geoJsonPosition = ([x, y, z, m]) => [x, y, z, m].slice(0, isNaN(z) ? 2 : isNaN(m) ? 3 : 4);

/** `formerType` keeps a multi-geometry or a collection as one, even if it has a single part. */
function geometryOf(paths, formerType = "", position = geoJsonPosition) {
  const parts = partsOf(paths, position);
  const { type } = parts[0];
  if (formerType === "GeometryCollection" || parts.some((part) => part.type !== type))
    return { type: "GeometryCollection", geometries: parts };
  if (parts.length === 1 && !formerType.startsWith("Multi")) return parts[0];
  return { type: `Multi${type}`, coordinates: parts.map((part) => part.coordinates) };
}

function partsOf(paths, position) {
  // Such files have y up, so a drawing is turned over to look as it does here.
  const up = input.yDown ? -1 : 1;
  const points = (path) => path.vertices().map(([x, y, z, m]) => position([x, y * up, z, m]));
  const boundsArea = (path) => ["shell", "hole"].includes(roleOf(path));
  // Once a ring has been opened, the others may no longer say what the area is.
  const hasAreas = paths.filter(boundsArea).every((path) => path.closed);
  const partOf = (path) => (hasAreas && boundsArea(path) ? loadedParts[path.origin] : path);
  return Array.from(Map.groupBy(paths, partOf).values(), (own) => {
    const [path] = own;
    if (hasAreas && boundsArea(path)) return { type: "Polygon", coordinates: own.map(points) };
    if (roleOf(path) === "point") return { type: "Point", coordinates: points(path)[0] };
    return { type: "LineString", coordinates: points(path) };
  });
}

// ---- GeoJSON. It is put together from texts, since parsing would round long ids.

const objectText = (members) =>
  `{${Array.from(members, ([name, text]) => `${JSON.stringify(name)}: ${text}`).join(", ")}}`;

/** The text of a JSON object that has members, with one more. */
const withMember = (object, name, text) => `${object.slice(0, -1)},"${name}":${text}}`;

/** A deleted feature is left out, but one that had no geometry in `loaded` is kept. */
function writeGeoJson(drawing) {
  const [now, before] = [drawing, loaded].map(pathsByFeature);
  const bare = [...input.records.keys()].filter((feature) => !before.has(feature));
  const features = [...now.keys(), ...bare].sort((a, b) => a - b);
  const lines = features.map((feature) => {
    const [paths, former] = [now.get(feature), before.get(feature)];
    const original = saving.originals[feature];
    if (!original) return newFeature(drawing, feature, paths);
    const [head, type, copy] = original;
    const edited = paths?.length !== former?.length || paths?.some((path, i) => path !== former[i]);
    if (copy && !edited) return copy;
    return withMember(head, "geometry", JSON.stringify(paths ? geometryOf(paths, type) : null));
  });
  return `${withMember(saving.collection, "features", `[\n${lines.join(",\n")}\n]`)}\n`;
}

/** The text of a feature that was drawn, or read from another format. */
function newFeature(drawing, feature, paths) {
  const properties = new Map(drawing.attributesOf(feature));
  const file = input.records[feature] && saving.files[fileOf(feature)];
  for (const name of file?.emptyColumns ?? []) properties.set(name, null);
  if (file?.hasIds) properties.set("id", drawing.labelOf(feature));
  if (fileNameOf(feature) && !properties.has("file")) properties.set("file", fileNameOf(feature));
  const json = (value) => (Array.isArray(value) ? value[0] : JSON.stringify(value));
  return objectText([
    ["type", '"Feature"'],
    ["properties", objectText(Array.from(properties, ([name, value]) => [name, json(value)]))],
    ["geometry", JSON.stringify(paths ? geometryOf(paths) : null)],
  ]);
}
