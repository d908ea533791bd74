// What is known of a feature, by its position in the input. Drawn features follow the loaded ones.
"use strict";

function fileOf(feature) {
  if (feature >= input.records.length) return input.records.length ? input.files.length : 0;
  return input.files.findLastIndex((file) => file.firstFeature <= feature);
}

/** Empty where there is no other file to tell it from. */
function fileNameOf(feature) {
  const file = fileOf(feature);
  if (input.files.length < 2 || file === input.files.length) return "";
  return input.files[file].name || `input ${file + 1}`;
}

function labelOf(feature) {
  const drawn = feature - input.records.length;
  return drawn >= 0 ? `drawn ${drawn + 1}` : (input.records[feature]?.[0] ?? `feature ${feature}`);
}

/**
 * Pairs of a name and a value, or null if they were left out of the page. A value is a string, or
 * an array that holds the JSON text of something else; either way `${value}` is its text.
 */
function attributesOf(feature) {
  const record = input.records[feature];
  if (!record) return record === null ? null : [];
  const names = input.files[fileOf(feature)].attributes;
  const pairs = [];
  for (let i = 1; i < record.length; i += 2) pairs.push([names[record[i]], record[i + 1]]);
  return pairs;
}
