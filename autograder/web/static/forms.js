// Submits forms without leaving the page, so that an error loses no typing.
const DRAFT_KEY = "neuronlab-drafts";
const postForms = [...document.querySelectorAll("form[method=post]")];
const dirtyForms = new Set();

function getFormId(form) {
  const hiddenFields = [...form.querySelectorAll("[type=hidden]:not([name=version])")];
  return JSON.stringify([form.getAttribute("action"), ...hiddenFields.map((field) => field.value)]);
}

function listEditableFields(form) {
  return [...form.querySelectorAll("input:not([type=hidden]), textarea")];
}

function showMessage(form, text, className, field) {
  form.querySelector(".form-message")?.remove();
  for (const other of form.querySelectorAll("[aria-invalid]")) other.ariaInvalid = null;
  const message = document.createElement("span");
  Object.assign(message, { className: `form-message ${className}`, role: "alert", textContent: text });
  if (field) {
    field.after(message);
    field.ariaInvalid = "true";
    field.focus();
  } else {
    form.append(message);
  }
}

function markDirty(form) {
  dirtyForms.add(form);
  if (!form.querySelector(".form-message.error")) showMessage(form, "Not saved yet", "muted");
}

// Saving one form reloads the page, so what is typed in the others is carried across.
function storeDrafts() {
  const drafts = [...dirtyForms].map((form) => [
    getFormId(form),
    listEditableFields(form).map(({ name, value, checked, type }) => ({ name, value, checked, type })),
  ]);
  sessionStorage.setItem(DRAFT_KEY, JSON.stringify({ path: location.pathname, drafts }));
}

function restoreDrafts() {
  const { path, drafts } = JSON.parse(sessionStorage.getItem(DRAFT_KEY) ?? "{}");
  sessionStorage.removeItem(DRAFT_KEY);
  for (const [formId, values] of path === location.pathname ? drafts : []) {
    const form = postForms.find((candidate) => getFormId(candidate) === formId);
    for (const field of form ? listEditableFields(form) : []) {
      const isCheckbox = field.type === "checkbox";
      const draft = values.find(({ name, value }) => name === field.name && (!isCheckbox || value === field.value));
      if (draft) field[isCheckbox ? "checked" : "value"] = isCheckbox ? draft.checked : draft.value;
    }
    if (form) {
      markDirty(form);
      form.closest("details")?.setAttribute("open", "");
    }
  }
}

async function postForm(form, submitter) {
  // `form.action` would be the field named "action".
  const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? location.pathname;
  try {
    const response = await fetch(url, { method: "POST", body: new URLSearchParams(new FormData(form)) });
    return await response.json();
  } catch {
    return { error: "The app did not answer. Check that `neuronlab review` is running, and save again." };
  }
}

async function submitForm(event) {
  event.preventDefault();
  const form = event.target;
  const buttons = [...form.querySelectorAll("button")];
  if (buttons.some((button) => button.disabled)) return;
  for (const button of buttons) button.disabled = true;
  const reply = await postForm(form, event.submitter);
  if (reply.error || reply.message) for (const button of buttons) button.disabled = false;
  if (reply.error) {
    if (reply.version != null) form.elements.namedItem("version").value = reply.version;
    showMessage(form, `Not saved. ${reply.error}`, "error", form.elements.namedItem(reply.field ?? ""));
    return;
  }
  dirtyForms.delete(form);
  if (reply.message) {
    showMessage(form, reply.message, "success");
  } else if (reply.location) {
    location.assign(reply.location);
  } else {
    storeDrafts();
    dirtyForms.clear();
    location.reload();
  }
}

for (const form of postForms) {
  form.autocomplete = "off"; // otherwise a reload can restore stale values, hidden ones included
  form.addEventListener("submit", submitForm);
  form.addEventListener("input", () => markDirty(form));
}
addEventListener("beforeunload", (event) => dirtyForms.size && event.preventDefault());
restoreDrafts();
