"""Reads a page's blocks, markers, footnotes and frontmatter into a draft."""
