// Collects a withdrawal in WeChat. Repeating the request is safe: one withdrawal is one bill.
(() => {
  const TRIES = 4, LOOKS = 8, PAUSE_MS = 1500, TIMEOUT_MS = 30000, BRIDGE_MS = 3000;
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

  // WeChat adds its bridge some time after the page has loaded.
  async function findBridge() {
    if (!window.WeixinJSBridge && /MicroMessenger/.test(navigator.userAgent)) {
      await Promise.race([sleep(BRIDGE_MS), new Promise((done) => document.addEventListener("WeixinJSBridgeReady", done))]);
    }
    return window.WeixinJSBridge;
  }

  async function ask(form) {
    const stop = new AbortController();
    setTimeout(() => stop.abort(), TIMEOUT_MS);
    const headers = { "X-CSRFToken": form.elements.csrfmiddlewaretoken.value };
    return fetch(form.dataset.url, { method: "POST", headers, signal: stop.signal })
      .then((response) => response.json())
      .catch(() => ({ outcome: "unavailable", detail: form.dataset.offline }));
  }

  async function askUntil(form, tries, isEnough) {
    for (;;) {
      const answer = await ask(form);
      if (isEnough(answer) || !--tries) return answer;
      await sleep(PAUSE_MS * (1 + Math.random()));
    }
  }

  // Returns the words to show.
  async function collect(form) {
    const words = form.dataset, bridge = await findBridge();
    if (!bridge) return words.outside; // Before asking, or the 24 hours would start where nobody can confirm.
    let answer = await askUntil(form, TRIES, ({ outcome }) => outcome != "unavailable");
    if (answer.outcome == "confirm") {
      const shown = await new Promise((done) => bridge.invoke("requestMerchantTransfer", answer.bridge, done));
      const result = String(shown.err_msg).split(":")[1];
      // "ok" means only that the page was shown, so the result always comes from the site.
      answer = await askUntil(form, result == "ok" ? LOOKS : 1, ({ outcome }) => outcome == "settled");
      if (answer.outcome != "settled") return { ok: words.slow, cancel: words.declined }[result] || words.broken;
    }
    if (answer.outcome == "settled" || answer.outcome == "sign_in") location.assign(words.page);
    return answer.detail;
  }

  for (const form of document.querySelectorAll("form.collect")) {
    const button = form.querySelector("button"), status = form.querySelector("[role=status]");
    button.onclick = async () => {
      button.disabled = true;
      status.textContent = form.dataset.asking;
      status.textContent = await collect(form).catch(() => form.dataset.broken);
      button.disabled = false;
    };
  }
})();
