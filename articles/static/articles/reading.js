// Counts reading for a `page`: ours (clock.js) or a host's (embed/tag.js).
function countReading(page) {
  const IDLE_MS = 60000, STILL_MS = 180000, SLEEP_MS = 5000;
  const state = {};
  let shown, opening, ticket, last, activeMs, stillMs, freshMs, interval = 10, wait = 0;
  const total = () => Math.round(state.ms / 1000);
  const body = () => JSON.stringify({ token: state.token, total: total(), depth: state.depth, parts: page.away ? undefined : state.parts, clicks: state.clicks });
  const drop = () => (ticket = undefined, state.id = state.token = state.credited = state.sent = state.clicks = 0);

  function forget() {
    state.before = state.ms = state.depth = freshMs = drop();
    state.parts = [];
    state.dwell = [];
    activeMs = IDLE_MS;
    stillMs = STILL_MS;
  }

  function count() {
    const gap = Date.now() - last, text = shown && page.text();
    last = Date.now();
    if (text) {
      const ms = gap > 0 && gap < SLEEP_MS && Math.min(gap, activeMs, stillMs);
      measure(text, state);
      state.ms += ms;
      freshMs += ms;
      activeMs -= ms;
      stillMs -= ms;
    }
    if (page.show) page.show(state.before + total(), text && activeMs * stillMs);
    return text;
  }

  async function post(url, options) {
    const stop = new AbortController();
    setTimeout(() => stop.abort(), 20000);
    try {
      return await (await fetch(url, { method: "POST", signal: stop.signal, ...options })).json();
    } catch (error) { return {}; }
  }

  async function open(firstBeat) {
    const answer = await page.arrive(true, ticket, firstBeat);
    // A busy site's first ticket backdates the reading.
    ticket = ticket || answer.ticket;
    if (answer.reading) Object.assign(state, answer.reading);
    else wait = (answer.interval || interval) * (0.2 + Math.random() * 0.6);
    count();
    opening = answer.outcome == "not_found";
  }

  async function beat() {
    count();
    wait = interval;
    if (!state.token) return opening = opening || shown && open();
    const id = state.id, parts = [...state.parts], answer = await post(page.url, { body: body() }), { outcome, seconds, token } = answer;
    if (id != state.id) return;
    wait = interval = answer.interval || interval;
    if (seconds >= 0) {
      state.token = token || state.token;
      state.credited = seconds;
      page.tell(Object.assign(
        new CustomEvent("reading:credited", { detail: { id, seconds, before: state.before, parts } }),
        { answer, openedAt: state.opened_at },
      ));
    }
    if (answer.renew || outcome == "bad_token" || outcome == "not_found") {
      // A new reading takes what is still owed.
      const done = Math.max(state.credited, state.sent);
      state.before += done;
      state.ms = Math.max(0, state.ms - done * 1000);
      if (outcome != "not_found") state.parts.splice(0, parts.length);
      drop();
      beat();
    }
  }

  function sendLast() {
    if (state.token) {
      if (navigator.sendBeacon(page.url, body())) state.sent = total();
      page.left(body());
    } else if (ticket) opening = open(JSON.parse(body()));
  }

  function show(event = {}) {
    const visible = !document.hidden && !document.prerendering && event.type != "pagehide";
    if (visible == !!shown) return;
    count();
    shown = visible;
    activeMs = IDLE_MS;
    if (page.turned) page.turned(shown);
    if (shown) beat();
    else sendLast();
  }

  const on = (types, handler) => types.split(" ").forEach((type) => addEventListener(type, handler, { capture: true, passive: true }));
  on("scroll touchstart pointerdown pointermove keydown focusin", () => { count(); activeMs = IDLE_MS; });
  on("scroll", () => stillMs = STILL_MS);
  on("click auxclick", (event) => leadsOut(count(), event) && state.clicks++);
  on("visibilitychange prerenderingchange pageshow pagehide", show);
  on("online", beat);
  setInterval(() => {
    const text = count(), { from } = state;
    if (text) measure(text, state, freshMs);
    freshMs = 0;
    // Taps alone last only so long, unless there is nothing to scroll to.
    if (from != state.from || state.to - from > 19) stillMs = STILL_MS;
    if (--wait <= 0 && (!state.token || total() > state.credited)) beat();
  }, 1000);
  forget();

  return {
    state, post, beat, show, forget,
    // Ends this reading. The next beat opens another.
    end() {
      sendLast();
      opening = forget();
    },
    arrived(answer) {
      if (!state.token) wait = interval = answer.interval;
      else state.before = Math.max(state.before, answer.seconds_read - total());
      count();
    },
  };
}
