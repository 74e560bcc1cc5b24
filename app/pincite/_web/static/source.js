import { offerMarker } from "./selection.js";

offerMarker((marker) => {
  // There is no clipboard API over plain HTTP.
  document.addEventListener("copy", (event) => {
    event.clipboardData.setData("text/plain", marker);
    event.preventDefault();
  }, { once: true });
  document.execCommand("copy");
  getSelection().removeAllRanges();
});
