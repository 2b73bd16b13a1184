// A public page is the same for everyone. This asks for all that is personal, and tells the other scripts.
(() => {
  const settings = document.currentScript.dataset, query = new URLSearchParams(location.search);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const page = (document.getElementById("reading") || { dataset: {} }).dataset;
  const campaign = (document.getElementById("campaign") || { dataset: {} }).dataset.slug;
  const front_page = document.getElementById("front") ? true : undefined;
  const TIMEOUT_MS = 20000, SLOW_MS = 2500, RETRIES = 5, MIDNIGHT_SPREAD_MS = 15000;
  const root = document.documentElement.dataset, cookie = (name) => (document.cookie.match(`\\b${name}=(\\w+)`) || [])[1];
  // Signing in changes the one, and signing out the other.
  const stamp = () => `${cookie("csrftoken")} ${cookie("signed_out")}`;
  let channel = query.get("ch"), asking = 0, latest = 0, failures = 0, retry, isOver, midnight, knownName, knownStamp;
  root.menu = root.menu || "asking";

  const sayLoading = (shown) => all("#loading").forEach((notice) => notice.hidden = !shown);

  // Storage may be turned off.
  function swap(name, value) {
    try {
      const before = sessionStorage[name];
      if (value) sessionStorage[name] = value;
      else sessionStorage.removeItem(name);
      return before;
    } catch (error) {}
  }

  function show({ reader, notices }) {
    const name = reader ? reader.name : "";
    root.menu = reader ? reader.menu.join(" ") : "visitor";
    sayLoading(false);
    for (const each of all("#reader-name")) each.textContent = name;
    for (const { level, text } of notices) {
      const notice = Object.assign(document.createElement("p"), { className: `notice ${level}`, textContent: text });
      notice.setAttribute("role", "status");
      document.getElementById("content").prepend(notice);
    }
    // The next person must not add to this tab's reading. An external article keeps its own across loads.
    const before = (page.key && swap(`${page.key}:reader`, name)) || knownName;
    [knownName, knownStamp] = [name, stamp()];
    if (before !== undefined && before != name) document.dispatchEvent(new Event("reading:forget"));
  }

  // The last page's beacon may still be on its way, so its beat comes along. A repeat does no harm.
  window.arrive = async (open, ticket, first_beat) => {
    const beat = swap("lastBeat"), turn = ++latest, stop = new AbortController();
    const rewards = page.article ? query.getAll("reward").slice(0, 1) : all("[data-reward]").map((each) => each.dataset.reward);
    const body = { article: page.article, open, ticket, first_beat, campaign, front_page, rewards: campaign ? [] : rewards, channel: channel || undefined, last_beat: beat && JSON.parse(beat) };
    let answer = {};
    setTimeout(() => stop.abort(), TIMEOUT_MS);
    setTimeout(() => root.menu == "asking" && sayLoading(true), SLOW_MS);
    asking++;
    try {
      const headers = { "Content-Type": "application/json" };
      answer = await (await fetch(settings.url, { method: "POST", headers, body: JSON.stringify(body), signal: stop.signal, keepalive: !!first_beat })).json();
    } catch (error) {} // No network, or a proxy's error page.
    asking--;
    if (!answer.rewards) {
      if (root.menu == "asking") {
        root.menu = "unknown";
        sayLoading(answer.outcome != "not_found");
      }
      if (root.menu == "unknown" && answer.ticket) {
        for (const notice of all("#loading")) notice.textContent = notice.dataset.busy;
        document.dispatchEvent(new Event("arrival:refused"));
      }
      // The counter tries an opening again by itself.
      if (open || isOver || answer.outcome == "not_found") return answer;
      // A busy site says how long to wait.
      if (answer.interval) retry = setTimeout(ask, answer.interval * (200 + Math.random() * 600));
      else if (++failures <= RETRIES) setTimeout(ask, (1 + Math.random()) * 1000 * 2 ** failures);
    } else if (turn == latest) {
      channel = failures = 0;
      show(answer);
      // A new day changes how rewards stand. On an article, the new day's reading asks.
      clearTimeout(midnight);
      if (campaign || front_page || !page.article && answer.rewards.length) midnight = setTimeout(ask, answer.day_ends_in_ms + 1000 + Math.random() * MIDNIGHT_SPREAD_MS);
      document.dispatchEvent(new CustomEvent("arrival", { detail: answer }));
    }
    return answer;
  };

  // A page that was rendered for this reader lacks only the last page's final seconds.
  async function refresh() {
    const beat = swap("lastBeat");
    if (!beat) return;
    swap("lastBeat", beat);
    await arrive();
    const fresh = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    const content = fresh.getElementById("history");
    if (content) document.getElementById("history").replaceWith(content);
  }

  // At once, since the answer may be slow or never come.
  function forgetWhoLeft() {
    if (knownStamp === undefined || knownStamp == stamp() || "refreshes" in settings) return;
    root.menu = "asking";
    for (const each of all("#reader-name, #prize, .standing b")) each.textContent = "";
    for (const each of all("#code-state, [data-win] .badge")) each.hidden = true;
  }

  function ask() {
    forgetWhoLeft();
    if (asking || document.hidden || document.prerendering) return;
    if ("refreshes" in settings) refresh().catch(() => {});
    else arrive();
  }

  // On an article the counter asks first, and opens its reading in the same call.
  for (const type of ["DOMContentLoaded", "visibilitychange", "prerenderingchange", "online"]) addEventListener(type, ask);
  addEventListener("pageshow", (event) => event.persisted && ask());

  // The page was rendered without its query, and without a CSRF token.
  const here = location.pathname + location.search;
  for (const link of all("[data-back]")) link.search = `?next=${encodeURIComponent(here)}`;
  for (const field of all(".site-footer [name=next]")) field.value = here;
  const csrfToken = () => cookie("csrftoken");
  for (const field of all("#sign-out-token")) {
    field.form.onsubmit = () => { Object.assign(field, { name: "csrfmiddlewaretoken", value: csrfToken() }); };
  }

  // A page that shows rewards has loaded their scripts in its head.
  if (window.drawOffers) drawOffers(document, { article: page.article, arrive });
  if (window.offerGrab) offerGrab(document, {
    arrive,
    send: (url, options) => fetch(url, { ...options, headers: { ...options.headers, "X-CSRFToken": csrfToken() } }),
    // Progress no longer matters, and a whole crowd that went on asking would keep the site busy.
    over() {
      isOver = true;
      clearTimeout(retry);
      sayLoading(false);
    },
    isVisitor: () => root.menu == "visitor",
    signUp: () => location.assign(document.getElementById("reward").dataset.signUp),
  });
})();
