"""The `sweep` command: arguments, messages and progress. No geometry happens here."""
