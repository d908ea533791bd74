// The engine's answer: rows, each with a mark, a shape, features and cells.
"use strict";

/** For each row, the start of a list, and how many more items it has. */
function unpackLists(packed) {
  const [values, offsets, lengths] = [packed.values, packed.offsets, packed.lengths].map((text) =>
    unpack(text, Uint32Array),
  );
  return (row) => {
    const items = Array.from(values.subarray(offsets[row], offsets[row + 1]));
    return { items, more: lengths[row] - items.length };
  };
}

class Result {
  #through = {};

  constructor(described) {
    const { name, counts, fractions, columns, omissions } = described;
    Object.assign(this, { name, counts, fractions, columns, omissions });
    this.marks = unpack(described.marks, Uint8Array);
    this.xy = unpack(described.vertices, Float64Array);
    this.offsets = unpack(described.offsets, Uint32Array);
    this.features = unpackLists(described.features);
    this.segments = described.segments && unpackLists(described.segments);
    this.rowsByMark = look.marks.map(() => []);
    this.marks.forEach((mark, row) => this.rowsByMark[mark].push(row));
  }

  mark(row) {
    return look.marks[this.marks[row]];
  }

  shape(row) {
    return this.xy.subarray(2 * this.offsets[row], 2 * this.offsets[row + 1]);
  }

  /** The rows, in order, whose marks are not among the hidden ones. */
  rows(hidden) {
    return Array.from(this.marks.keys()).filter((row) => !hidden.has(this.marks[row]));
  }

  /** The rows, not hidden, that list any of these segments. */
  rowsThrough(segments, hidden) {
    const key = `${segments};${[...hidden]}`;
    if (this.#through.key !== key) {
      const lists = (row) => this.segments?.(row).items.some((each) => segments.includes(each));
      this.#through = { key, rows: this.rows(hidden).filter(lists) };
    }
    return this.#through.rows;
  }
}
