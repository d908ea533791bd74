"""The questions that users ask, each a consumer of the one sweep."""
