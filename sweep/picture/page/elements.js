// Small pieces of the document. Strings only ever become text nodes, so no label can be markup.

const byId = (id) => document.getElementById(id);
const payload = JSON.parse(byId("payload").textContent);
const darkScreen = matchMedia("(prefers-color-scheme: dark)");

/** Of a light and a dark colour, the one for this screen. */
const shade = (colour) => colour[darkScreen.matches ? 1 : 0];
const lineColour = (file) => look.lines[file % look.lines.length];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Users' text in its own direction, so that Hebrew or Arabic cannot reorder what is beside it. */
const isolated = (text) => element("bdi", {}, text);
const isolatedList = (texts, between) =>
  texts.flatMap((text) => [between, isolated(text)]).slice(1);

/** A mark's glyph, or a stroke of its line if it has none. */
function swatch({ colour, glyph, width }) {
  const stroke = { d: "M-9 0H9", stroke: shade(colour), "stroke-width": 1.7 * width };
  const path = svgElement("path", glyph ? { d: glyph, fill: shade(colour) } : stroke);
  return svgElement("svg", { class: "swatch", viewBox: "-14 -14 28 28" }, path);
}

/** A table of the names whose values are not empty. */
function facts(pairs, className = "") {
  const cells = pairs
    .filter(([, value]) => value)
    .flatMap((pair) => pair.map((text, i) => element(i ? "dd" : "dt", {}, isolated(`${text}`))));
  return element("dl", { className }, ...cells);
}

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const faint = (text) => element("p", { className: "faint" }, text);
const block = (...children) => element("div", { className: "block" }, ...children);
const grouped = (count) => count.toLocaleString("en");
const counted = (count, one, many = `${one}s`) => `${grouped(count)} ${count === 1 ? one : many}`;
const pointText = ([x, y]) => `(${x}, ${y})`;
