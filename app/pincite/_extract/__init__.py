"""From an uploaded file to its text. PDFs and HTML are read in a bounded subprocess."""
