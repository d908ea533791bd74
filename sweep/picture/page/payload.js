// What Python put into the page, and the base64 arrays in which geometry travels both ways.
"use strict";

const payload = JSON.parse(document.getElementById("payload").textContent);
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

/** The number of the file that a feature came from. Drawn features follow the last file. */
function fileOf(feature) {
  if (feature >= input.records.length) return input.records.length ? input.files.length : 0;
  return input.files.findLastIndex((file) => file.firstFeature <= feature);
}

function labelOf(feature) {
  const drawn = feature - input.records.length;
  return drawn >= 0 ? `drawn ${drawn + 1}` : (input.records[feature]?.[0] ?? `feature ${feature}`);
}

/** Pairs of a name and a value, or null if they were left out of the page. */
function attributesOf(feature) {
  const record = input.records[feature];
  if (record === undefined) return [];
  return record && input.files[fileOf(feature)].attributes.map((name, i) => [name, record[i + 1]]);
}
