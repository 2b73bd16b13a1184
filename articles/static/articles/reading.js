// Counts reading time. At most 2 KB gzipped: docs/reading-time.md explains it.
(() => {
  const find = (id) => document.getElementById(id);
  const chip = find("reading"), data = chip.dataset, link = find("article-link");
  if (data.started) return;
  data.started = 1;

  const IDLE_MS = 60000, SLEEP_MS = 5000;
  const state = { before: 0, ms: 0, credited: 0, sent: 0, depth: 0 };
  let shown, opening, last, activeMs, interval = 10, wait = 0;
  try { if (link) Object.assign(state, JSON.parse(sessionStorage[data.key])); } catch (error) {}
  const keep = () => { try { if (link) sessionStorage[data.key] = JSON.stringify(state); } catch (error) {} };
  const total = () => Math.round(state.ms / 1000);
  const body = () => JSON.stringify({ token: state.token, total: total(), depth: state.depth });

  function count() {
    const gap = Date.now() - last;
    last = Date.now();
    if (shown && !link) {
      const box = find("article-body").getBoundingClientRect();
      state.depth = Math.min(100, Math.max(state.depth, (innerHeight + 1 - box.top) / box.height * 100 | 0));
      if (gap > 0 && gap < SLEEP_MS) {
        state.ms += Math.min(gap, activeMs);
        activeMs = Math.max(0, activeMs - gap);
      }
      chip.classList.toggle("counting", activeMs > 0);
    }
    find("reading-time").textContent =
      new Date((state.before + total()) * 1000).toISOString().slice(11, 19).replace(/^00:0?|^0/, "");
  }

  async function post() {
    const stop = new AbortController();
    setTimeout(() => stop.abort(), 20000);
    try {
      return await (await fetch(data.beat, { method: "POST", body: body(), signal: stop.signal })).json();
    } catch (error) { return {}; }
  }

  async function open() {
    const { reading, outcome, seconds_read } = await arrive(true);
    if (reading) Object.assign(state, reading, { before: seconds_read });
    else wait = 2 + Math.random() * 6;
    keep();
    count();
    opening = outcome == "not_found";
  }

  async function beat() {
    count();
    wait = interval;
    if (!state.token) return opening = opening || shown && open();
    const id = state.id, answer = await post(), { seconds, token, outcome } = answer;
    if (id != state.id) return;
    wait = interval = answer.interval || interval;
    if (seconds >= 0) {
      state.token = token || state.token;
      state.credited = seconds;
      const event = new CustomEvent("reading:credited", { detail: { id, seconds, before: state.before } });
      document.dispatchEvent(Object.assign(event, { answer, openedAt: state.opened_at }));
    }
    if (answer.renew || outcome == "bad_token" || outcome == "not_found") {
      // A new reading takes what is still owed.
      const done = Math.max(state.credited, state.sent);
      state.before += done;
      state.ms = Math.max(0, state.ms - done * 1000);
      state.id = state.token = state.credited = state.sent = 0;
      beat();
    }
    keep();
  }

  function show(event) {
    const visible = !document.hidden && !document.prerendering && event.type != "pagehide";
    if (visible == !!shown) return;
    count();
    shown = visible;
    activeMs = IDLE_MS;
    if (shown) {
      if (state.left) state.ms += Math.max(0, Math.min(last - state.left, data.away * 1000));
      state.left = 0;
      beat();
    } else if (state.token) {
      if (navigator.sendBeacon(data.beat, body())) state.sent = total();
      try { sessionStorage.lastBeat = body(); } catch (error) {}
    }
    keep();
  }

  const on = (types, handler) => types.split(" ").forEach((type) => addEventListener(type, handler, { capture: true, passive: true }));
  on("scroll touchstart pointerdown pointermove keydown", () => { count(); activeMs = IDLE_MS; });
  on("visibilitychange prerenderingchange pageshow pagehide", show);
  on("online reading:beat", beat);
  on("reading:forget", () => { state.before = state.ms = state.id = state.token = state.credited = state.sent = 0; beat(); });
  on("arrival", ({ detail }) => {
    if (!state.token) wait = interval = detail.interval;
    else state.before = Math.max(state.before, detail.seconds_read - total());
    count();
  });
  if (link) link.onclick = () => {
    const leave = () => { state.left = Date.now(); keep(); };
    if (!opening) return leave();
    // Only time after the opening earns.
    Promise.race([opening, new Promise((done) => setTimeout(done, 3000))]).then(() => { leave(); location = link.href; });
    return false;
  };
  setInterval(() => --wait <= 0 && (!state.token || total() > state.credited) ? beat() : count(), 1000);
  show({});
})();
