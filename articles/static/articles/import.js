// Posts the form without leaving the page, so the chosen files are still there to confirm.
// The answer is a line of JSON for each step, and a last one with the result.
(() => {
  const form = document.getElementById("article-upload");
  const [files, status, progress, result] = ["files", "status", "progress", "result"].map((id) => document.getElementById(id));
  const { mostBytes, mostFiles, tooLarge, tooMany, working, failed } = form.dataset;
  const say = (text) => Object.assign(status, { textContent: text, hidden: !text });

  function hold(busy) {
    form.querySelectorAll("input, button").forEach((field) => (field.disabled = busy));
    progress.hidden = !busy;
    progress.removeAttribute("value");
  }

  form.addEventListener("input", () => result.replaceChildren());
  files.addEventListener("change", () => {
    const bytes = [...files.files].reduce((sum, file) => sum + file.size, 0);
    files.setCustomValidity(files.files.length > mostFiles ? tooMany : bytes > mostBytes ? tooLarge : "");
    form.requestSubmit();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const body = new FormData(form);
    if (event.submitter?.name) body.set(event.submitter.name, event.submitter.value);
    hold(true);
    say(working);
    result.replaceChildren();

    const request = new XMLHttpRequest();
    const latest = () => {
      const isOurs = request.getResponseHeader("Content-Type") === "application/x-ndjson";
      return JSON.parse((isOurs && request.responseText.split("\n").slice(-2, -1)[0]) || "{}");
    };
    request.onprogress = () => {
      const { done, total } = latest();
      if (!total) return;
      Object.assign(progress, { max: total, value: done });
      say(`${working} ${done.toLocaleString()} / ${total.toLocaleString()}`);
    };
    request.onloadend = () => {
      const { html } = latest();
      hold(false);
      say(html ? "" : failed);
      result.innerHTML = html || "";
    };
    request.open("POST", location.pathname);
    request.send(body);
  });
})();
