// Small pieces of the document. Strings only ever become text nodes, so no label can be markup.
"use strict";

const byId = (id) => document.getElementById(id);
const darkScreen = matchMedia("(prefers-color-scheme: dark)");

/** Of a light and a dark colour, the one for this screen. */
const shade = (colour) => colour[darkScreen.matches ? 1 : 0];
const lineColour = (file) => shade(look.lines[file % look.lines.length]);
const cssColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A mark's glyph, or a stroke of its line if it has none. */
function swatch(colour, { glyph, width }) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("class", "swatch");
  svg.setAttribute("viewBox", "-14 -14 28 28");
  path.setAttribute("d", glyph || "M-9 0H9");
  if (glyph) path.style.fill = colour;
  else
    Object.assign(path.style, { stroke: colour, strokeWidth: 1.7 * width, strokeLinecap: "round" });
  svg.append(path);
  return svg;
}

const markSwatch = (mark) => swatch(shade(mark.colour), mark);

/** Lets a long fraction wrap at its bar. */
const breakable = (text) => {
  const bar = text.indexOf("/") + 1;
  return [text.slice(0, bar), element("wbr"), text.slice(bar)];
};

/** A table of the names whose values are not empty. */
function facts(pairs, className = "") {
  const cells = pairs
    .filter(([, value]) => value)
    .flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, ...breakable(value))]);
  return element("dl", { className }, ...cells);
}

const block = (...children) => element("div", { className: "block" }, ...children);
const grouped = (count) => count.toLocaleString("en");
const counted = (count, one, many) => `${grouped(count)} ${count === 1 ? one : many}`;
const pointText = ([x, y]) => `(${x}, ${y})`;
