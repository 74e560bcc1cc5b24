// The box in a table's header ticks every row.

const all = document.querySelector("#tick-all");
const boxes = [...document.querySelectorAll("tbody input[type=checkbox]")];

if (all) {
  all.hidden = false;
  all.addEventListener("change", () => boxes.forEach((box) => (box.checked = all.checked)));
  for (const box of boxes) box.addEventListener("change", () => (all.checked = boxes.every((each) => each.checked)));
}
