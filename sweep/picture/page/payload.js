// What Python put into the page: the input's features, and the rows of the engine's answer.

const { input, look } = payload;

function unpack(text, ArrayType) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new ArrayType(bytes.buffer);
}

function pack(array) {
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  let binary = "";
  for (let i = 0; i < bytes.length; i += 8192)
    binary += String.fromCharCode.apply(null, bytes.subarray(i, i + 8192));
  return btoa(binary);
}

const TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float64: Float64Array,
};
const unpackNarrow = ([type, text]) => unpack(text, TYPES[type]);

/** Where each of some lists starts when they lie end to end, and where the last one ends. */
function offsetsOf(counts) {
  const offsets = new Uint32Array(counts.length + 1);
  counts.forEach((count, i) => (offsets[i + 1] = offsets[i] + count));
  return offsets;
}

/** A function that gives one list, or several end to end. Each item has `width` numbers. */
function unpackLists({ values, counts }, width = 1) {
  const [items, starts] = [unpackNarrow(values), offsetsOf(unpackNarrow(counts))];
  return (start, stop = start + 1) => items.subarray(width * starts[start], width * starts[stop]);
}

const isDrawn = (feature) => feature >= input.records.length;

function fileOf(feature) {
  if (isDrawn(feature)) return input.records.length ? input.files.length : 0;
  return input.files.findLastIndex((file) => file.firstFeature <= feature);
}

const fileName = (file) => input.files[file].name || `input ${file + 1}`;

/** Empty where there is no other file to tell it from. */
const fileNameOf = (feature) =>
  input.files.length < 2 || isDrawn(feature) ? "" : fileName(fileOf(feature));

/**
 * Pairs of a name and a value. A value is a string, or an array that holds the JSON text of
 * something else; either way `${value}` is its text.
 */
function loadedAttributes(feature) {
  const record = input.records[feature];
  const names = input.files[fileOf(feature)].attributes;
  const pairs = [];
  for (let i = 1; i < record.length; i += 2) pairs.push([names[record[i]], record[i + 1]]);
  return pairs;
}

/** The name of each attribute that any input has. */
const attributeNames = [...new Set(input.files.flatMap((file) => file.attributes))];

const ROLES = ["line", "ring", "shell", "hole", "point"];

class Result {
  constructor({ name, counts, omissions, ...packed }) {
    Object.assign(this, { name, counts, omissions });
    // Follows every count that the page makes itself, unless it holds all that there is to count.
    this.scope = omissions.length ? " in the sample" : "";
    this.marks = unpack(packed.marks, Uint8Array);
    this.features = unpackLists(packed.features);
    this.segments = packed.segments ? unpackLists(packed.segments) : () => [];
    // A cell is a number, a text, or a list with a text for each of its row's features.
    this.columns = packed.columns.map(({ cells, ...column }) => ({
      ...column,
      cells: Array.isArray(cells) ? cells : unpack(cells, Float64Array),
    }));
    this.path = unpackLists(packed.paths, 2);
    this.roles = unpack(packed.roles, Uint8Array); // of each path
    this.firstPaths = offsetsOf(unpackNarrow(packed.pathCounts)); // of each row
    // A row's place, where its glyph goes, is its first vertex.
    const xy = this.path(0, this.roles.length);
    const starts = offsetsOf(unpackNarrow(packed.paths.counts));
    this.places = new Float64Array(2 * this.marks.length).map(
      (_, i) => xy[2 * starts[this.firstPaths[i >> 1]] + (i & 1)],
    );
  }

  mark = (row) => look.marks[this.marks[row]];
  place = (row) => this.places.subarray(2 * row, 2 * row + 2);
  involves = (row, feature) => this.features(row).includes(feature);

  /** Whether the row is an area, or else whether its path i is the outer ring of a part. */
  isArea = (row, i = 0) => ROLES[this.roles[this.firstPaths[row] + i]] === "shell";
  shells = (row) => this.paths(row).filter((_, i) => this.isArea(row, i));

  /** The vertices of all the row's paths, end to end. */
  shape = (row) => this.path(this.firstPaths[row], this.firstPaths[row + 1]);

  /** The point, the lines or the rings that make up the row's shape. */
  paths(row) {
    const [first, stop] = [this.firstPaths[row], this.firstPaths[row + 1]];
    return Array.from({ length: stop - first }, (_, i) => this.path(first + i));
  }

  /** The row's place, and the last vertex too if its shape is a line. */
  ends(row) {
    const shape = this.shape(row);
    const isLine = shape.length > 2 && !this.isArea(row);
    return isLine ? [this.place(row), shape.subarray(-2)] : [this.place(row)];
  }
}
