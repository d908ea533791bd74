"""An independent brute force, hard inputs, and the comparisons built on them."""
