"""One module for each command. Each calls the function of the same purpose in `sweep`."""
