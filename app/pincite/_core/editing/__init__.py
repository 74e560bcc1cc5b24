"""Changes a page's Markdown: fixes, pins and merges."""
