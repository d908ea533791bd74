// Keeps the edits in the tab's own storage, so that they outlive a reload.
"use strict";

/** A loaded map may be far larger than that storage, so its untouched paths go by position. */
class Draft {
  lost = false; // the browser would not keep the latest edit
  #key = `sweep ${payload.fingerprint}`;
  #positions;

  constructor(loaded) {
    this.loaded = loaded;
  }

  /** The drawing that was kept, or else the loaded one. */
  restored() {
    const paths = (item) =>
      item.xy
        ? new Path(item.feature, unpack(item.xy, Float64Array))
        : this.loaded.paths.slice(item.start, item.stop);
    try {
      const items = JSON.parse(sessionStorage.getItem(this.#key));
      return items ? new Drawing(items.flatMap(paths)) : this.loaded;
    } catch {
      // Storage is switched off, which `keep` will report.
      return this.loaded;
    }
  }

  keep(drawing) {
    try {
      // An older drawing must not come back in place of one that does not fit.
      sessionStorage.removeItem(this.#key);
      if (drawing !== this.loaded) sessionStorage.setItem(this.#key, this.#text(drawing));
      this.lost = false;
    } catch {
      this.lost = drawing !== this.loaded;
    }
  }

  #text(drawing) {
    this.#positions ??= new Map(this.loaded.paths.map((path, p) => [path, p]));
    const items = [];
    for (const path of drawing.paths) {
      const p = this.#positions.get(path);
      if (p === undefined) items.push({ feature: path.feature, xy: pack(path.xy) });
      else if (items.at(-1)?.stop === p) items.at(-1).stop++;
      else items.push({ start: p, stop: p + 1 });
    }
    return JSON.stringify(items);
  }
}
