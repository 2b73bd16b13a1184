// Runs reading.js on an article's own page, and shows the time and the share read in its corner.
(() => {
  const find = (id) => document.getElementById(id);
  const chip = find("reading"), data = chip.dataset, link = find("article-link");
  if (data.started) return;
  data.started = 1;

  // Storage may be turned off. An external article keeps its reading there, in case the page is loaded again.
  const quietly = (act) => { try { return act(); } catch (error) {} };
  const keep = () => link && quietly(() => sessionStorage[data.key] = JSON.stringify(state));
  const text = () => !link && find("article-body");
  let opening;
  // An external article's link is soon followed, so a busy site must let its page in.
  const openAtOnce = (open, ticket, beat = { total: 0 }) => opening = arrive(open, ticket, ticket && beat)
    .then((answer) => answer.ticket && !ticket ? arrive(open, answer.ticket, beat) : answer)
    .finally(() => opening = null);
  const counter = countReading({
    url: data.beat,
    arrive: link ? openAtOnce : arrive,
    away: link,
    text,
    tell(event) {
      document.dispatchEvent(event);
      keep();
    },
    left(beat) {
      quietly(() => sessionStorage.lastBeat = beat);
      keep();
    },
    turned(shown) {
      if (!shown) return;
      if (state.left) state.ms += Math.max(0, Math.min(Date.now() - state.left, data.away * 1000));
      state.left = 0;
    },
    show(seconds, counting) {
      keep();
      chip.classList.toggle("counting", !!counting);
      find("reading-time").textContent = new Date(seconds * 1000).toISOString().slice(11, 19).replace(/^00:0?|^0/, "");
    },
  });
  const state = Object.assign(counter.state, link && quietly(() => JSON.parse(sessionStorage[data.key])));

  const tellTime = () => {
    const detail = { id: state.id, before: state.before, seconds: Math.round(state.ms / 1000), parts: [] };
    document.dispatchEvent(new CustomEvent("reading:progress", { detail }));
  };
  setInterval(link ? tellTime : showProgress(document, { text, weigh, counter }), 1000);

  const on = (type, handler) => addEventListener(type, handler, true);
  on("reading:beat", counter.beat);
  on("arrival", ({ detail }) => counter.arrived(detail));
  on("reading:forget", () => {
    counter.forget();
    counter.beat();
  });
  if (link) link.onclick = () => {
    const leave = () => { state.left = Date.now(); keep(); };
    if (!opening) return leave();
    // Only time after the opening earns.
    Promise.race([opening, new Promise((done) => setTimeout(done, 3000))]).then(() => { leave(); location = link.href; });
    return false;
  };
  else keepPlace();
  counter.show();

  // Signing in leads back to where the reader last lingered: they may have scrolled up to find its link.
  function keepPlace() {
    const key = `place:${data.article}`, past = () => Math.round(-text().getBoundingClientRect().top);
    let place = +quietly(() => sessionStorage[key]), resting;
    quietly(() => sessionStorage.removeItem(key));
    if (place && !location.hash) scrollBy({ top: place - past(), behavior: "instant" });
    on("scroll", () => {
      clearTimeout(resting);
      resting = setTimeout(() => { if (past() > 0) place = past(); }, 2000);
    });
    on("click", ({ target }) => {
      if (target.closest("[data-back]")) quietly(() => sessionStorage[key] = past() > 0 ? past() : place);
    });
  }
})();
