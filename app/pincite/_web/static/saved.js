// The editor's draft has landed or is held, so the copy that this tab kept can go.
sessionStorage.removeItem(sessionStorage.getItem("editing"));
history.replaceState(null, "", (document.getElementById("onward") ?? location).pathname);
