// The rows of a result that pass the search and the filter by kind.
"use strict";

class Shown {
  rows = [];
  rowsByMark = look.marks.map(() => []);
  found = look.marks.map(() => 0); // how many of each kind pass the search, hidden or not
  #through = {};

  constructor({ result, hidden, search }) {
    this.result = result;
    result?.marks.forEach((mark, row) => {
      if (search.active && !search.accepts(result.features(row).items)) return;
      this.found[mark]++;
      if (hidden.has(mark)) return;
      this.rows.push(row);
      this.rowsByMark[mark].push(row);
    });
  }

  of(feature) {
    return this.rows.filter((row) => this.result.involves(row, feature));
  }

  /** The other rows that start or end where this one starts, as far as floats can tell. */
  beside(row) {
    const { xy, offsets } = this.result;
    const [x, y] = this.result.shape(row);
    const here = (vertex) => xy[2 * vertex] === x && xy[2 * vertex + 1] === y;
    return this.rows.filter((r) => r !== row && (here(offsets[r]) || here(offsets[r + 1] - 1)));
  }

  /** The rows that list any of these segments. The overlay asks the same for every frame. */
  through(segments) {
    if (this.#through.key !== `${segments}`) {
      const lists = (row) => this.result.segments?.(row).items.some((n) => segments.includes(n));
      this.#through = { key: `${segments}`, rows: this.rows.filter(lists) };
    }
    return this.#through.rows;
  }
}
