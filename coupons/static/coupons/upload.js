// htmx posts the form without leaving the page, so the chosen file is still there to confirm.
(() => {
  const form = document.getElementById("code-upload");
  const { file } = form.elements;
  const status = document.getElementById("status");
  const say = (text) => Object.assign(status, { textContent: text, hidden: !text });
  // After htmx has read the form, so that nothing changes or is sent twice under a request.
  const hold = (busy) => form.querySelectorAll("[name], button").forEach((field) => (field.disabled = busy));

  form.addEventListener("change", ({ target }) => {
    if (target === file) {
      document.getElementById("result").replaceChildren();
      file.setCustomValidity(file.files[0]?.size > form.dataset.mostBytes ? form.dataset.tooLarge : "");
    }
    form.requestSubmit();
  });
  form.addEventListener("htmx:beforeSend", () => {
    hold(true);
    say(form.dataset.working);
  });
  form.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
    hold(false);
    say(xhr.status === 200 ? "" : form.dataset.failed);
  });
})();
