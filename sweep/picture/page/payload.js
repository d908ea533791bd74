// What Python put into the page: the input's features, and the rows of the engine's answer.
"use strict";

const { input, look } = payload;

function unpack(text, ArrayType) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new ArrayType(bytes.buffer);
}

function pack(array) {
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  const pieces = [];
  for (let i = 0; i < bytes.length; i += 8192) {
    pieces.push(String.fromCharCode.apply(null, bytes.subarray(i, i + 8192)));
  }
  return btoa(pieces.join(""));
}

const isDrawn = (feature) => feature >= input.records.length;

function fileOf(feature) {
  if (isDrawn(feature)) return input.records.length ? input.files.length : 0;
  return input.files.findLastIndex((file) => file.firstFeature <= feature);
}

const fileName = (file) => input.files[file].name || `input ${file + 1}`;

/** Empty where there is no other file to tell it from. */
function fileNameOf(feature) {
  const file = fileOf(feature);
  return input.files.length < 2 || file === input.files.length ? "" : fileName(file);
}

/**
 * Pairs of a name and a value, or null if they were left out of the page. A value is a string, or
 * an array that holds the JSON text of something else; either way `${value}` is its text.
 */
function loadedAttributes(feature) {
  const record = input.records[feature];
  if (!record) return null;
  const names = input.files[fileOf(feature)].attributes;
  const pairs = [];
  for (let i = 1; i < record.length; i += 2) pairs.push([names[record[i]], record[i + 1]]);
  return pairs;
}

/** The name of each attribute that any input has. */
const attributeNames = [...new Set(input.files.flatMap((file) => file.attributes))];

const unpackNaturals = ([width, text]) =>
  unpack(text, { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[width]);

/** Where each of some lists starts when they lie end to end, and where the last one ends. */
function offsetsOf(counts) {
  const offsets = new Uint32Array(counts.length + 1);
  counts.forEach((count, i) => (offsets[i + 1] = offsets[i] + count));
  return offsets;
}

/** A function from a row to its list, with all their `items` and `offsets`. */
function unpackLists({ values, counts }) {
  const [items, offsets] = [unpackNaturals(values), offsetsOf(unpackNaturals(counts))];
  const listOf = (row) => items.subarray(offsets[row], offsets[row + 1]);
  return Object.assign(listOf, { items, offsets });
}

const ROLES = ["line", "ring", "shell", "hole", "point"];

class Result {
  #roles; // of each row's paths
  #xy;
  #firstVertices; // of each path

  constructor(described) {
    const { name, counts, omissions } = described;
    Object.assign(this, { name, counts, omissions });
    this.marks = unpack(described.marks, Uint8Array);
    this.features = unpackLists(described.features);
    this.segments = described.segments && unpackLists(described.segments);
    // A cell is a number, a text, or a list with a text for each of its row's features.
    this.columns = described.columns.map(({ cells, ...column }) => ({
      ...column,
      cells: Array.isArray(cells) ? cells : unpack(cells, Float64Array),
    }));
    // Follows every count that the page makes itself, unless it holds all that there is to count.
    this.scope = omissions.length || input.records.includes(null) ? " in the sample" : "";
    this.#roles = unpackLists(described.roles);
    this.#xy = unpack(described.vertices, Float64Array);
    this.#firstVertices = offsetsOf(unpackNaturals(described.vertexCounts));
    // A row's place is its first vertex.
    this.places = new Float64Array(2 * this.marks.length).map(
      (_, i) => this.#xy[2 * this.#firstVertices[this.#roles.offsets[i >> 1]] + (i & 1)],
    );
  }

  isArea(row) {
    return ROLES[this.#roles.items[this.#roles.offsets[row]]] === "shell";
  }

  mark(row) {
    return look.marks[this.marks[row]];
  }

  /** Where the row's glyph goes. */
  place(row) {
    return this.places.subarray(2 * row, 2 * row + 2);
  }

  /** The row's place, and the last vertex too if its shape is a line. */
  ends(row) {
    const shape = this.shape(row);
    const isLine = shape.length > 2 && !this.isArea(row);
    return isLine ? [this.place(row), shape.subarray(-2)] : [this.place(row)];
  }

  /** The point, the lines or the rings that make up the row's shape. */
  paths(row) {
    const first = this.#roles.offsets[row];
    return Array.from(this.#roles(row), (_, i) => this.#verticesOf(first + i, first + i + 1));
  }

  /** The outer ring of each part of an area. */
  shells(row) {
    return this.paths(row).filter((_, i) => ROLES[this.#roles(row)[i]] === "shell");
  }

  /** The vertices of all the row's paths, end to end. */
  shape(row) {
    return this.#verticesOf(this.#roles.offsets[row], this.#roles.offsets[row + 1]);
  }

  #verticesOf(start, stop) {
    return this.#xy.subarray(2 * this.#firstVertices[start], 2 * this.#firstVertices[stop]);
  }

  involves(row, feature) {
    return this.features(row).includes(feature);
  }
}
