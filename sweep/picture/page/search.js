// Which rows of a result are shown: those that pass the search and the filter by kind.
"use strict";

const sameLetter = new Intl.Collator("en", { sensitivity: "base" }).compare;
const PLAIN_LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ", "AE", "OE"];

function memoized(work) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, work(key)).get(key);
}

/** Unicode does not take Ł or Ø apart into a letter and an accent, but it sorts them as such. */
const plainLetter = memoized((c) => PLAIN_LETTERS.find((plain) => !sameLetter(c, plain)) ?? c);

/** Without case, accents, double quotes and extra spaces, so that "lodz" finds "Łódź". */
const folded = (text) =>
  `${text}`
    .normalize("NFKD")
    .replace(/[\p{Mn}"]/gu, "")
    .toUpperCase()
    .replace(/(?![A-Z])\p{Script=Latin}/gu, plainLetter)
    .replace(/\s+/g, " ")
    .trim();

const foldedCell = memoized(folded);
const isExact = ({ name }) => /^exact [xy]2?$/.test(name);

class Search {
  static #texts = []; // of each loaded feature, once it has been searched
  #drawing;
  #result;
  #names; // of the attributes and the columns
  #terms = []; // for each, the `features` that it finds, and whether it is `inCells(row)`

  /** Each term is a phrase to look for, or NAME=VALUE. Commas part them, except inside quotes. */
  constructor(text, { drawing, result }) {
    [this.#drawing, this.#result] = [drawing, result];
    const given = [...drawing.given.values()].flat().map(([name]) => name);
    const columns = ["kind", "x", "y", ...(result?.columns ?? []).map(({ name }) => name)];
    this.#names = new Set(["label", ...attributeNames, ...given, ...columns].map(folded));
    const finds = ({ features, inCells }) =>
      features.size || result?.marks.some((_, row) => inCells(row));
    const pieces = (text.match(/(?:"[^"]*"?|[^,"])+/g) ?? []).filter(folded);
    while (pieces.length) {
      // A value may have commas of its own. The longest reading that finds something is taken.
      let count = pieces[0].includes("=") ? pieces.length : 1;
      while (count > 1 && !finds(this.#term(pieces.slice(0, count).join()))) count--;
      this.#terms.push(this.#term(pieces.splice(0, count).join()));
    }
    this.features = new Set(this.#terms.flatMap(({ features }) => [...features]));
    this.active = this.#terms.length > 0;
  }

  /** Whether every term finds one of the row's features or one of its cells. */
  accepts(row) {
    const finds = ({ features, inCells }) =>
      this.#result.features(row).some((feature) => features.has(feature)) || inCells(row);
    return this.#terms.every(finds);
  }

  #term(text) {
    const term = folded(text);
    const [, left, right] = term.match(/^(.+?) ?= ?(.*)$/) ?? [];
    const [name, value] = this.#names.has(left) ? [left, right] : [null, term];
    const hasValue = (pair) => folded(pair[0]) === name && folded(pair[1]) === value;
    const finds = (feature) =>
      this.#textOf(feature).includes(value) && (!name || this.#pairsOf(feature).some(hasValue));
    const drawn = this.#drawing.paths.map((path) => path.feature);
    const all = new Set(payload.editable ? drawn : input.records.keys());
    return { features: new Set([...all].filter(finds)), inCells: this.#cellTest(name, value) };
  }

  /** A phrase is looked for in texts only, since a digit would match nearly every number. */
  #cellTest(name, value) {
    const result = this.#result;
    const number = value ? Number(value) : NaN;
    if (name === "KIND") return (row) => foldedCell(result.mark(row).name) === value;
    if (name === "X" || name === "Y") return (row) => result.place(row)[+(name === "Y")] === number;
    const matches = (cell) => {
      if (Array.isArray(cell)) return cell.some(matches);
      if (typeof cell === "number") return cell === number;
      return name ? foldedCell(cell) === value : foldedCell(cell).includes(value);
    };
    const searched = (result?.columns ?? []).filter((column) =>
      name ? folded(column.name) === name : Array.isArray(column.cells) && !isExact(column),
    );
    return (row) => searched.some(({ cells }) => matches(cells[row]));
  }

  #pairsOf(feature) {
    const drawing = this.#drawing;
    return [["label", drawing.labelOf(feature)], ...(drawing.attributesOf(feature) ?? [])];
  }

  /** No term holds a line break, so none can match across two values. */
  #textOf(feature) {
    const text = () => Array.from(this.#pairsOf(feature), (pair) => folded(pair[1])).join("\n");
    return isDrawn(feature) ? text() : (Search.#texts[feature] ??= text());
  }
}

class Shown {
  rows = [];
  rowsByMark = look.marks.map(() => []);
  found = look.marks.map(() => 0); // how many of each kind pass the search, hidden or not
  matches = 0; // how many of `rows` pass the search

  /** The results of the chosen feature are shown even where the search does not find them. */
  constructor({ result, hidden, search, feature }) {
    this.result = result;
    result?.marks.forEach((mark, row) => {
      const found = !search.active || search.accepts(row);
      if (found) this.found[mark]++;
      if (hidden.has(mark) || !(found || result.involves(row, feature))) return;
      if (found) this.matches++;
      this.rows.push(row);
      this.rowsByMark[mark].push(row);
    });
  }

  of(feature) {
    return this.rows.filter((row) => this.result.involves(row, feature));
  }
}
