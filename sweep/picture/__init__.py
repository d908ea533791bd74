"""Pictures of a result: an SVG, an HTML page, and a server that lets one draw on the page."""
