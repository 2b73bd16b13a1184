// Draws each reward as the server says that it stands, and moves it on as time is credited and as it opens.
(() => {
  const find = (id) => document.getElementById(id);
  const article = find("reading") && find("reading").dataset.article, nearest = find("nearest");
  const RANKS = { ready: 1, locked: 2, waiting: 3, paused: 4 }, LONGEST_TIMER_MS = 3600000, SPREAD_MS = 3000;
  let offers = [], secondsThen = 0, secondsNow = 0, dueTimer, openingTimer;

  window.clock = (seconds) => new Date(seconds * 1000).toISOString().slice(11, 19).replace(/^00:0?|^0/, "");

  function draw(element, offer) {
    const emblem = element.querySelector(".emblem"), ring = element.querySelector(".ring");
    element.dataset.stage = offer.stage;
    if (emblem) emblem.className = `emblem ${offer.kind.replace("-", "")}`;
    if (ring && offer.min_read_seconds) {
      const percent = 100 - 100 * offer.seconds_needed / offer.min_read_seconds;
      ring.querySelector("[pathLength]").setAttribute("stroke-dasharray", `${percent} 100`);
      ring.querySelector("b").textContent = clock(offer.seconds_needed);
    }
    const opening = [...element.querySelectorAll("[data-until-open]")];
    for (const each of opening) each.hidden = !offer.opensAt;
    const saysEnough = offer.opensAt && opening.length && offer.state == "scheduled";
    for (const slot of element.querySelectorAll("[data-slot]")) {
      slot.textContent = slot.dataset.slot == "detail" && saysEnough ? "" : offer[slot.dataset.slot];
    }
  }

  function elementOf(offer) {
    let element = document.querySelector(`[data-reward="${offer.id}"]`);
    if (!element && offer.article == article) {
      const card = find("card").content.cloneNode(true);
      element = Object.assign(card.querySelector("a"), { href: offer.url });
      element.dataset.reward = offer.id;
      find("rewards").querySelector("ul").prepend(card);
      find("rewards").hidden = false;
    }
    return element;
  }

  function moveOn(offer) {
    if (offer.opensAt <= Date.now()) {
      delete offer.opensAt;
      if (offer.state == "scheduled" && !offer.win) Object.assign(offer, { state: "live", stage_once_read: "ready", detail: "" });
      if (offer.stage == "waiting") offer.stage = offer.stage_once_read;
      // It may have been paused meanwhile. The whole crowd sees it open at once, so each asks a little later.
      setTimeout(arrive, 1000 + Math.random() * SPREAD_MS);
    }
    if (offer.stage == "locked" && offer.article == article) {
      const gained = Math.max(0, secondsNow - secondsThen);
      offer.seconds_needed = Math.max(0, offer.min_read_seconds - offer.seconds_read - gained);
      if (!offer.seconds_needed) offer.stage = offer.stage_once_read;
    }
  }

  function drawAll() {
    for (const offer of offers) {
      moveOn(offer);
      const element = elementOf(offer);
      if (element && !element.matches("[aria-busy]")) draw(element, offer);
    }
    clearTimeout(openingTimer);
    const opensAt = Math.min(...offers.map((offer) => offer.opensAt || Infinity));
    if (opensAt < Infinity) openingTimer = setTimeout(drawAll, Math.min(opensAt - Date.now(), LONGEST_TIMER_MS));
    if (nearest) drawCorner(offers.filter((offer) => RANKS[offer.stage] && offer.article == article));
  }

  function drawCorner(toGet) {
    const rank = (offer) => (offer.stage_once_read == "paused" ? 20 : 0) + (offer.min_read_seconds ? 0 : 10) + RANKS[offer.stage];
    const [first] = toGet.sort((a, b) => rank(a) - rank(b) || a.seconds_needed - b.seconds_needed);
    nearest.hidden = !first;
    if (first) draw(nearest, first);
    // One extra beat when a reward falls due, so that the reader does not wait out the interval.
    clearTimeout(dueTimer);
    const due = Math.min(...toGet.map((offer) => offer.seconds_needed || Infinity));
    if (due < Infinity) dueTimer = setTimeout(() => document.dispatchEvent(new Event("reading:beat")), due * 1000);
  }

  document.addEventListener("arrival", ({ detail }) => {
    offers = detail.rewards;
    secondsThen = secondsNow = detail.seconds_read;
    // The server says how long is left, so a phone whose clock is wrong still opens on time.
    for (const offer of offers) if (offer.opens_in_ms) offer.opensAt = Date.now() + offer.opens_in_ms;
    // An article's page may list a reward that has closed since.
    for (const card of article ? document.querySelectorAll(".offer") : []) {
      card.parentNode.hidden = !offers.some((offer) => offer.id == card.dataset.reward);
    }
    drawAll();
  });

  document.addEventListener("reading:credited", ({ detail }) => {
    if (detail.before + detail.seconds <= secondsNow) return;
    secondsNow = detail.before + detail.seconds;
    drawAll();
  });
})();
