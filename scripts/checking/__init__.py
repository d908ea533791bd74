"""What only the tests and scripts/crosscheck.py use: more brute forces, and Shapely."""
