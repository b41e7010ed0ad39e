// The marking page's running total, reusable comments and keyboard shortcuts.
const markForm = document.querySelector("#mark");

function updatePoints() {
  const { base, maximum } = markForm.dataset;
  const selected = [...markForm.querySelectorAll("[name=item]:checked")];
  const adjustment = Number(markForm.elements.adjustment.value.replace(",", ".")) || 0;
  const total = selected.reduce((sum, item) => sum + Number(item.dataset.points), Number(base) + adjustment);
  document.querySelector("#points").value = Number(Math.min(Math.max(total, 0), maximum).toFixed(2));
}

function insertComment(event) {
  const comment = markForm.elements.comment;
  comment.value = [comment.value.trim(), event.target.textContent].filter(Boolean).join(" ");
  comment.dispatchEvent(new Event("input", { bubbles: true }));
  comment.focus();
}

function handleShortcut(event) {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && markForm.contains(target)) {
    markForm.requestSubmit();
    return;
  }
  const isTyping = target.matches("textarea, input:not([type=checkbox])");
  if (isTyping && key === "Escape") target.blur();
  const hasOwnEnter = key === "Enter" && target.matches("a, button, summary");
  if (isTyping || hasOwnEnter || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("textarea, [inputmode]")) control.focus();
  else control.click();
}

if (markForm) {
  markForm.addEventListener("input", updatePoints);
  for (const button of markForm.querySelectorAll(".reusable")) button.addEventListener("click", insertComment);
  addEventListener("keydown", handleShortcut);
  updatePoints();
}
