"""Results to files and streams. `files.py` has the steps and the table of formats."""
