// Opens a red packet or claims a coupon. Repeating the request is safe: a winner gets the same prize back.
(() => {
  const find = (id) => document.getElementById(id);
  const reward = find("reward"), data = reward.dataset, button = find("grab"), countdown = find("countdown");
  const TRIES = 8, LONGEST_WAIT_MS = 8000, TIMEOUT_MS = 10000, SPIN_MS = 700;
  const STAGES = { won: "yours", already_yours: "yours", sold_out: "over", closed: "over", read_more: "locked" };
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  const say = (text) => find("answer").textContent = text;

  async function ask() {
    const stop = new AbortController();
    setTimeout(() => stop.abort(), TIMEOUT_MS);
    const headers = { "X-CSRFToken": (document.cookie.match(/\bcsrftoken=(\w+)/) || [])[1] };
    try {
      const answer = await (await fetch(data.grab, { method: "POST", headers, signal: stop.signal })).json();
      if (answer.outcome && answer.outcome != "unavailable") return answer;
    } catch (error) {} // No network, or a proxy's error page: nothing is known.
  }

  async function insist() {
    for (let tries = 1; ; tries++) {
      const answer = await ask();
      if (answer || tries == TRIES) return answer || { detail: data.gaveUp };
      say(data.retrying);
      // Jitter, so that a crowd turned away together does not come back together.
      await sleep(1000 + Math.random() * Math.min(LONGEST_WAIT_MS, 500 * 2 ** tries));
    }
  }

  // The answer is already on the page, so this may fail.
  async function refreshDetails() {
    const page = new DOMParser().parseFromString(await (await fetch(location.pathname)).text(), "text/html");
    const fresh = page.getElementById("reward");
    if (!fresh) return;
    find("details").replaceWith(fresh.querySelector("#details"));
    if (fresh.dataset.stage == "reversed") {
      data.stage = "reversed";
      say(fresh.querySelector("#answer").textContent);
    }
  }

  button.onclick = async () => {
    if (button.hasAttribute("aria-busy")) return;
    button.setAttribute("aria-busy", "true");
    say("");
    const [answer] = await Promise.all([insist(), sleep(SPIN_MS)]);
    button.removeAttribute("aria-busy");
    if (answer.outcome == "sign_in") return location.assign(data.signUp);
    find("prize").textContent = answer.amount || answer.code || "";
    data.stage = STAGES[answer.outcome] || "ready";
    say(answer.detail);
    if (answer.seconds_needed) {
      reward.querySelector(".ring b").textContent = clock(answer.seconds_needed);
      reward.querySelector("[pathLength]").setAttribute("stroke-dasharray", "0 100");
    }
    if (data.stage == "over") await sleep(Math.random() * 3000); // The whole crowd hears this at once.
    if (data.stage == "yours" || data.stage == "over") refreshDetails().catch(() => {});
  };

  function clock(seconds) {
    return new Date(seconds * 1000).toISOString().slice(11, 19).replace(/^00:0?|^0/, "");
  }

  if (countdown) {
    // The server says how long is left, so a phone whose clock is wrong still opens on time.
    const opensAt = Date.now() + +countdown.dataset.ms;
    (function tick() {
      const ms = opensAt - Date.now(), seconds = Math.ceil(ms / 1000), days = Math.floor(seconds / 86400);
      countdown.textContent = (days > 0 ? `${days}${countdown.dataset.days} ` : "") + clock(seconds);
      if (ms > 0) return setTimeout(tick, ms % 1000 || 1000);
      countdown.parentNode.hidden = true;
      if (data.stage == "waiting") data.stage = "ready";
    })();
  }
})();
