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
