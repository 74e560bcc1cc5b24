// Runs the gate as one types, marks its findings at their lines, applies fixes and inserts markers.

import { offerMarker } from "./selection.js";

const PAUSE = 400;
const form = document.getElementById("editor");
const { markdown: text, slug, base } = form.elements;
const mirror = form.querySelector(".mirror");
const checked = document.getElementById("checked");
const picker = form.querySelector(".picker");
const picked = document.getElementById("picked");
let timer, checking, judging, checkedText, picking;

// The mirror lies under the textarea and wraps as it does. It gives the height, the numbers and the marks.
function drawLines() {
  const lines = text.value.split("\n");
  const rows = [...mirror.children];
  for (const row of rows.slice(lines.length)) row.remove();
  lines.forEach((line, index) => {
    const row = rows[index] ?? mirror.appendChild(document.createElement("div"));
    if (row.textContent !== line) row.textContent = line;
  });
}

function markLines() {
  for (const row of mirror.querySelectorAll(".error, .warning")) row.className = "";
  for (const { dataset } of checked.querySelectorAll("[data-severity]")) {
    mirror.children[dataset.line - 1]?.classList.add(dataset.severity);
  }
}

// The rules answer at once. The judge is asked afterwards, and typing need not wait for it.
async function check() {
  if (checking) return; // the check under way starts the next
  checking = true;
  const isCurrent = await showCheck("quick");
  checking = false;
  if (!isCurrent) return check();
  judge();
}

async function judge() {
  if (judging || !checked.querySelector("[data-judging]") || checkedText !== text.value) return;
  judging = true;
  await showCheck("judged");
  judging = false;
  judge(); // for whatever was typed meanwhile
}

// Shows the findings and returns true, unless the draft has changed before they came.
async function showCheck(kind) {
  const [sent, named, body] = [text.value, slug.value, new FormData(form)];
  body.set("alone", "1");
  body.set(kind, "1");
  const reply = await fetch(form.dataset.check, { method: "POST", body }).catch(() => null);
  const html = await reply?.text().catch(() => null);
  if (sent !== text.value || named !== slug.value) return false;
  if (reply?.ok && html) {
    checked.innerHTML = html;
  } else {
    const why = new DOMParser().parseFromString(html ?? "", "text/html").getElementById("detail")?.textContent;
    const note = Object.assign(document.createElement("p"), { className: "outcome warning" });
    note.textContent = `The draft was not checked. ${why ?? "The server does not answer."}`;
    checked.replaceChildren(note);
  }
  checkedText = sent;
  checked.ariaBusy = "false";
  markLines();
  return true;
}

function changed() {
  drawLines();
  checked.ariaBusy = "true";
  clearTimeout(timer);
  timer = setTimeout(check, PAUSE);
}

function replace(start, end, replacement) {
  text.focus();
  text.setSelectionRange(start, end);
  // Unlike setRangeText, this can be undone.
  if (!document.execCommand("insertText", false, replacement)) {
    text.setRangeText(replacement, start, end, "end");
    text.dispatchEvent(new Event("input"));
  }
}

// The gate counts code points, and a textarea counts UTF-16 units.
const inUnits = (offset) => [...text.value].slice(0, offset).join("").length;

checked.addEventListener("click", (event) => {
  const given = event.target.closest("button")?.dataset;
  if (given?.go) {
    const start = text.value.split("\n", given.go - 1).reduce((sum, line) => sum + line.length + 1, 0);
    text.focus({ preventScroll: true });
    text.setSelectionRange(start, start);
    mirror.children[given.go - 1]?.scrollIntoView({ block: "center" });
  } else if (given && checkedText === text.value) {
    replace(inUnits(+given.start), inUnits(+given.end), given.text);
  }
});

async function pick(address) {
  picking = address;
  const reply = await fetch(address, { redirect: "error" }).catch(() => null);
  const html = reply?.ok && (await reply.text());
  if (picking !== address) return;
  if (html) picked.innerHTML = html;
  else picked.textContent = "The sources could not be loaded.";
  picked.scrollTop = 0;
}

const finder = picker.querySelector("input");
finder.addEventListener("input", () => pick(`${picker.dataset.address}?${new URLSearchParams({ q: finder.value })}`));
finder.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
picked.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  pick(link.href);
});

let caret = text.value.trimEnd().length;
text.addEventListener("blur", () => (caret = text.selectionEnd));
offerMarker((marker) => replace(caret, caret, /[^\s\]]/.test(text.value[caret - 1] ?? " ") ? ` ${marker}` : marker));

// A reload, or a sign-in that has run out, must not cost the draft either.
const key = `draft ${form.dataset.wiki} ${base.value ? slug.value : ""}`;
const kept = JSON.parse(sessionStorage.getItem(key));
const recovered = document.getElementById("recovered");
recovered.hidden = !kept || kept.text === text.value || "unsaved" in form.dataset;
recovered.querySelector("button").addEventListener("click", () => {
  [slug.value, base.value, recovered.hidden] = [kept.slug, kept.base, true];
  replace(0, text.value.length, kept.text);
});
document.getElementById("cancel").addEventListener("click", () => sessionStorage.removeItem(key));

function keep() {
  sessionStorage.setItem("editing", key);
  sessionStorage.setItem(key, JSON.stringify({ slug: slug.value, base: base.value, text: text.value }));
}

for (const field of [text, slug]) {
  field.addEventListener("input", changed);
  field.addEventListener("input", keep);
}
form.addEventListener("submit", keep);
form.classList.add("live");
drawLines();
check();
pick(picker.dataset.address);
