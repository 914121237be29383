"""Trees drawn for a terminal, an image or a page."""
