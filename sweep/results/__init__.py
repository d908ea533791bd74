"""What the queries return. Nothing here knows how it was found."""
