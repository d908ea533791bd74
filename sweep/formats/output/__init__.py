"""Writers. Each takes a Table; those of text yield it in chunks, so memory stays small."""
