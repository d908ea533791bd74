// Which rows of a result are shown: those that pass the search and the filter by kind.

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
const isExact = (name) => /^exact [xy]2?$/.test(name);

const pairsOf = (feature) => [
  ["label", state.drawing.labelOf(feature)],
  ...state.drawing.attributesOf(feature),
];

/** No term holds a line break, so none can match across two values. */
const textOf = (feature) => Array.from(pairsOf(feature), (pair) => folded(pair[1])).join("\n");
const loadedTexts = []; // of each loaded feature, once it has been searched

/** Each term is a phrase to look for, or NAME=VALUE. Commas part them, except inside quotes. */
function searchFor({ text, result }) {
  const finds = ({ features, inCells }) =>
    features.size || result?.marks.some((_, row) => inCells(row));
  const pieces = (text.match(/(?:"[^"]*"?|[^,"])+/g) ?? []).filter(folded);
  const terms = [];
  while (pieces.length) {
    // A value may have commas of its own. The longest reading that finds something is taken.
    let count = pieces[0].includes("=") ? pieces.length : 1;
    while (count > 1 && !finds(termOf(pieces.slice(0, count).join(), state))) count--;
    terms.push(termOf(pieces.splice(0, count).join(), state));
  }
  // Every term must find one of a row's features, or one of its cells.
  const accepts = (row) =>
    terms.every(
      (term) => result.features(row).some((f) => term.features.has(f)) || term.inCells(row),
    );
  const features = new Set(terms.flatMap((term) => [...term.features]));
  return { active: terms.length > 0, features, accepts };
}

/** The `features` that a term finds, and whether it is `inCells(row)`. */
function termOf(text, { drawing, result }) {
  const given = [...drawing.given.values()].flat().map(([name]) => name);
  const columns = ["kind", "x", "y", ...(result?.columns ?? []).map(({ name }) => name)];
  const names = ["label", ...attributeNames, ...given, ...columns].map(folded);
  const [, left, right] = folded(text).match(/^(.+?) ?= ?(.*)$/) ?? [];
  const [name, value] = names.includes(left) ? [left, right] : [null, folded(text)];
  const hasValue = (pair) => folded(pair[0]) === name && folded(pair[1]) === value;
  const finds = (feature) => {
    const own = isDrawn(feature) ? textOf(feature) : (loadedTexts[feature] ??= textOf(feature));
    return own.includes(value) && (!name || pairsOf(feature).some(hasValue));
  };
  const all = new Set(editor ? drawing.paths.map((path) => path.feature) : input.records.keys());
  return { features: new Set([...all].filter(finds)), inCells: cellTest(result, name, value) };
}

/** A phrase is looked for in texts only, since a digit would match nearly every number. */
function cellTest(result, name, value) {
  const number = value ? Number(value) : NaN;
  if (name === "KIND") return (row) => foldedCell(result.mark(row).name) === value;
  if (name === "X" || name === "Y") return (row) => result.place(row)[+(name === "Y")] === number;
  const matches = (cell) => {
    if (Array.isArray(cell)) return cell.some(matches);
    if (typeof cell === "number") return cell === number;
    return name ? foldedCell(cell) === value : foldedCell(cell).includes(value);
  };
  const searched = (result?.columns ?? []).filter((column) =>
    name ? folded(column.name) === name : Array.isArray(column.cells) && !isExact(column.name),
  );
  return (row) => searched.some(({ cells }) => matches(cells[row]));
}

/** The results of the chosen feature are shown even where the search does not find them. */
function shownRows({ result, hidden, search, feature }) {
  const rows = [];
  const rowsByMark = look.marks.map(() => []);
  const found = look.marks.map(() => 0); // how many of each kind pass the search, hidden or not
  result?.marks.forEach((mark, row) => {
    const passes = search.accepts(row);
    if (passes) found[mark]++;
    if (hidden[mark] || !(passes || result.involves(row, feature))) return;
    rows.push(row);
    rowsByMark[mark].push(row);
  });
  const matches = found.reduce((sum, count, mark) => sum + (hidden[mark] ? 0 : count), 0);
  return { rows, rowsByMark, found, matches };
}
