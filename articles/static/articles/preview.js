// A second submit button would take the Enter key from "Save", so this one sends a form of its own.
document.addEventListener("click", ({ target }) => {
  if (target.id !== "preview") return;
  const form = Object.assign(document.createElement("form"), { method: "post", action: target.dataset.url, target: "preview" });
  for (const name of ["csrfmiddlewaretoken", "title", "summary", "body"]) {
    const value = target.form.elements[name]?.value ?? "";
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  document.body.append(form);
  form.submit();
  form.remove();
});
