// Offers the marker for the lines of a source that are selected.

function selectedMarker() {
  const lines = document.querySelector("[data-stem]");
  const selection = getSelection();
  if (!lines || selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  // A triple click ends at the start of the next line, and selects nothing of it.
  const touched = [...lines.children].filter((line) => {
    const own = document.createRange();
    own.selectNodeContents(line);
    if (own.compareBoundaryPoints(Range.START_TO_START, range) < 0) own.setStart(range.startContainer, range.startOffset);
    if (own.compareBoundaryPoints(Range.END_TO_END, range) > 0) own.setEnd(range.endContainer, range.endOffset);
    return own.toString().trim();
  });
  if (!touched.length) return null;
  const [first, last] = [touched[0].dataset.line, touched.at(-1).dataset.line];
  return `${lines.dataset.stem}${first === last ? first : `${first}-${last}`}]`;
}

export function offerMarker(take) {
  const bar = document.getElementById("selected");
  const [shown, button] = bar.children;
  document.addEventListener("selectionchange", () => {
    const marker = selectedMarker();
    if (marker) shown.textContent = marker;
    bar.hidden = !marker;
  });
  button.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the selection
  button.addEventListener("click", () => take(shown.textContent));
}
