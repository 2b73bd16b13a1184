// A button beside each password, for seeing what a phone's keyboard really typed.
{
  const { show, hide } = document.currentScript.dataset;
  for (const field of document.querySelectorAll('input[type="password"]')) {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "link" });
    const reveal = (shown) => {
      field.type = shown ? "text" : "password";
      button.textContent = shown ? hide : show;
    };
    reveal(false);
    Object.assign(field, { autocapitalize: "none", spellcheck: false });
    button.setAttribute("aria-controls", field.id);
    button.addEventListener("click", () => reveal(field.type === "password"));
    field.form.addEventListener("submit", () => reveal(false)); // Or the browser would remember it as text.
    const frame = Object.assign(document.createElement("div"), { className: "password" });
    field.replaceWith(frame);
    frame.append(field, button);
  }
}
