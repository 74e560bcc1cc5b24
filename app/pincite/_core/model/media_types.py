"""The media types that a contract can demand of a source."""

PDF = "application/pdf"
HTML = ("text/html", "application/xhtml+xml")
