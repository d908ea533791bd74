// Finds features by their labels and attributes.
"use strict";

/** Without case, accents and extra spaces, so that "zurich" finds "Zürich". */
const folded = (text) =>
  `${text}`
    .normalize("NFKD")
    .replace(/\p{Mn}/gu, "")
    .toUpperCase()
    .replace(/\s+/g, " ")
    .trim();

class Search {
  static #texts = []; // of each feature, once it has been searched
  static #names = new Set(input.files.flatMap((file) => file.attributes).map(folded));
  #terms; // for each, the set of features that it finds

  /** Terms are parted by commas. Each is a phrase to look for, or NAME=VALUE. */
  constructor(text, drawing) {
    const features = [...new Set(drawing.paths.map((path) => path.feature))];
    const tests = text.split(",").map(folded).filter(Boolean).map(Search.#test);
    this.#terms = tests.map((test) => new Set(features.filter(test)));
    this.features = new Set(this.#terms.flatMap((term) => [...term]));
    this.active = tests.length > 0;
  }

  /** Whether every term finds one of these features. */
  accepts(features) {
    return this.#terms.every((term) => features.some((feature) => term.has(feature)));
  }

  static #test(term) {
    const [, name, value] = term.match(/^(.+?) ?= ?(.*)$/) ?? [];
    if (name !== "LABEL" && !Search.#names.has(name))
      return (feature) => Search.#textOf(feature).includes(term);
    return (feature) =>
      Search.#textOf(feature).includes(value) &&
      Search.#pairsOf(feature).some(
        (pair) => folded(pair[0]) === name && folded(pair[1]) === value,
      );
  }

  static #pairsOf(feature) {
    return [["label", labelOf(feature)], ...(attributesOf(feature) ?? [])];
  }

  /** No term holds a comma, so none can match across two values. */
  static #textOf(feature) {
    return (Search.#texts[feature] ??= folded(Search.#pairsOf(feature).map((pair) => pair[1])));
  }
}
