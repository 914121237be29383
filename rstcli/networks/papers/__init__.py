"""The networks of the two papers, as they were published. docs/papers.md describes them."""
