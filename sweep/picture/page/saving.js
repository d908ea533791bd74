// The drawing as a file. It is written here, so that it can be saved with the server gone.
// A number prints as its shortest decimal, so it reads back the same.
"use strict";

const pathsByFeature = (drawing) => Map.groupBy(drawing.paths, (path) => path.feature);

/** The choice of a format, the note of what it leaves out, and the download. */
class Saver {
  #chosen = false; // by the user

  constructor(state, loaded) {
    Object.assign(this, { state, loaded });
    const turned = input.yDown ? ", y up" : "";
    const geojson = { suffix: "geojson", name: `GeoJSON${turned}`, write: writeGeoJson };
    const wkt = { suffix: "wkt", name: `WKT${turned}`, write: writeWkt };
    const svg = input.yDown ? [{ suffix: "svg", name: "SVG", write: writeSvg }] : [];
    // The format that loses least of the input comes first.
    const { losses } = payload.saving;
    const rich = losses.wkt.some((loss) => !losses.geojson.includes(loss));
    this.formats = [...svg, ...(rich ? [geojson, wkt] : [wkt, geojson])];
    byId("format").replaceChildren(...this.formats.map(({ name }) => element("option", {}, name)));
    byId("format").addEventListener("change", () => {
      this.#chosen = true;
      this.show();
    });
  }

  get #format() {
    return this.formats[byId("format").selectedIndex];
  }

  show() {
    const { drawing } = this.state;
    const givenLost = () => lostOfGiven(this.#format.suffix, drawing);
    if (!this.#chosen && this.#format.suffix === "wkt" && givenLost().length)
      byId("format").selectedIndex = this.formats.findIndex(({ suffix }) => suffix === "geojson");
    const lost = givenLost().length ? [`${givenLost().join(", ")} of drawn lines`] : [];
    const losses = [...payload.saving.losses[this.#format.suffix], ...lost];
    const text = `Saving as ${this.#format.name} leaves out: ${losses.join("; ")}.`;
    byId("losses").textContent = losses.length ? text : "";
  }

  save() {
    const { suffix, write } = this.#format;
    download(`drawing.${suffix}`, write(this.state.drawing, this.loaded));
  }
}

const isSvgId = (label) => /^[\p{L}_]\S*$/u.test(label);

/** The names of the attributes that the user gave to drawn lines, and a format cannot hold. */
function lostOfGiven(suffix, drawing) {
  if (suffix === "geojson" || !drawing.given.size) return [];
  const pairs = drawing.pathsOf(drawing.given).flatMap((path) => drawing.given.get(path.feature));
  const inSvg = ([name, value]) =>
    name === "layer" || name === "stroke" || (folded(name) === "NAME" && isSvgId(value));
  const lost = pairs.filter((pair) => suffix !== "svg" || !inSvg(pair));
  return [...new Set(lost.map(([name]) => `"${name}"`))];
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  element("a", { href, download: name }).click();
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
  const { files } = payload.saving;
  const page = files.find((file) => Object.keys(file.page).length)?.page;
  const root = svgElement("svg", { ...(page ?? { viewBox: viewBox.join(" ") }), fill: "none" });
  root.setAttribute("stroke-width", margin / 10);
  root.setAttributeNS("http://www.w3.org/2000/xmlns/", "xmlns:inkscape", INKSCAPE);
  let [group, groupName] = [root, undefined];
  for (const [feature, paths] of pathsByFeature(drawing)) {
    const { layer, stroke } = Object.fromEntries(drawing.attributesOf(feature) ?? []);
    if (layer !== groupName) {
      [group, groupName] = [layer ? root.appendChild(svgElement("g", {})) : root, layer];
      if (layer) group.setAttributeNS(INKSCAPE, "inkscape:groupmode", "layer");
      if (layer) group.setAttributeNS(INKSCAPE, "inkscape:label", layer);
    }
    const points = (path) => path.vertices().map(([x, y]) => [x, y]);
    const d = paths.map((path) => `M${points(path).join(" ")}${path.closed ? "Z" : ""}`).join("");
    const shape = svgElement("path", { d, stroke: stroke && stroke !== "none" ? stroke : "black" });
    const file = fileOf(feature);
    const width = files[file]?.widths[feature - input.files[file].firstFeature];
    if (width) shape.setAttribute("stroke-width", width);
    // Any other label is a place in the old file.
    if (isSvgId(drawing.labelOf(feature))) shape.id = drawing.labelOf(feature);
    group.append("\n", shape);
  }
  return `${new XMLSerializer().serializeToString(root)}\n`;
}

// ---- A feature's paths as the geometry that a file would hold, in GeoJSON's shape

const loadedRoles = unpack(payload.saving?.roles ?? "", Uint8Array);
const loadedParts = unpack(payload.saving?.parts ?? "", Uint32Array);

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
function writeGeoJson(drawing, loaded) {
  const [now, before] = [drawing, loaded].map(pathsByFeature);
  const bare = [...input.records.keys()].filter((feature) => !before.has(feature));
  const features = [...now.keys(), ...bare].sort((a, b) => a - b);
  const lines = features.map((feature) => {
    const [paths, former] = [now.get(feature), before.get(feature)];
    const original = payload.saving.originals[feature];
    if (!original) return newFeature(drawing, feature, paths);
    const [head, type, copy] = original;
    const edited = paths?.length !== former?.length || paths?.some((path, i) => path !== former[i]);
    if (copy && !edited) return copy;
    return withMember(head, "geometry", JSON.stringify(paths ? geometryOf(paths, type) : null));
  });
  return `${withMember(payload.saving.collection, "features", `[\n${lines.join(",\n")}\n]`)}\n`;
}

/** The text of a feature that was drawn, or read from another format. */
function newFeature(drawing, feature, paths) {
  const properties = new Map(drawing.attributesOf(feature));
  const file = input.records[feature] && payload.saving.files[fileOf(feature)];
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
