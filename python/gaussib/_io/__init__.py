"""Files: safe reading and writing, and a reader for each format."""
