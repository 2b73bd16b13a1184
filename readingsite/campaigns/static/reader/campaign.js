// Draws the reader's progress on a campaign's page, and keeps the page up with the day. offers.js draws the cards.
(() => {
  const find = (id) => document.getElementById(id);
  const all = (selector) => [...find("campaign").querySelectorAll(selector)];
  const FIRST_LOOK_MS = 3000, LONGEST_LOOK_MS = 60000;
  // What makes it another page. A reward's opening does not: nothing may move under a finger just then.
  const gist = (page) => [page, ...page.querySelectorAll("[data-prize]")].map((each) => JSON.stringify({ ...each.dataset })).sort().join();
  let clockAheadMs = 0, arrivals = 0, looks = 0, lookTimer, goal;
  const now = () => Date.now() - clockAheadMs;

  function mark(element, state, words) {
    element.dataset.mark = state;
    element.lastElementChild.textContent = find("campaign").dataset[state] || words || "";
  }

  function drawToday(daily, streak) {
    const goal = daily.find(asksReading) || streak;
    if (!goal || !find("today")) return;
    const max = goal.min_read_seconds * (goal.each ? goal.progress.length : 1);
    const { seconds_read: read } = goal.streak_days ? goal.progress[goal.progress.length - 1] : goal;
    // Once the time is there, what is left is the text.
    const inPercent = read >= max && (goal.percent_needed || !max), shown = inPercent ? (n) => `${n}%` : clock;
    const [value, most] = inPercent ? [goal.percent_read, goal.min_read_percent] : [read, max];
    Object.assign(all("progress")[0], { max: most, value });
    find("read-today").textContent = shown(value);
    find("goal-today").textContent = `/ ${shown(most)}${value >= most ? " ✓" : ""}`;
    find("today").hidden = false;
  }

  // With no streak to follow, a day is ticked if a daily reward was won on it.
  function drawCalendar(offers, streak) {
    const { today } = find("campaign").dataset, cells = all("[data-day]");
    const wonDays = offers.filter((offer) => offer.stage == "yours").map((offer) => offer.day);
    for (const cell of cells) {
      const { day } = cell.dataset, part = streak && streak.progress.find((each) => each.day == day);
      const done = streak ? part && isDone(part) : wonDays.includes(day);
      mark(cell, done ? "done" : part && day < today ? "missed" : "");
    }
    if (!cells.length) return;
    find("run").hidden = !streak || !streak.days_in_a_row || !find("today");
    find("run").lastChild.textContent = streak ? streak.days_in_a_row : "";
    for (const offer of offers) for (const box of all(`[data-prize="${offer.id}"]`)) {
      box.classList.toggle("counted-in-calendar", !find("run").hidden && offer.days_in_a_row == streak.days_in_a_row);
    }
  }

  function drawPrize(box, offer) {
    box.querySelectorAll(".series li").forEach((row, n) => {
      const part = offer.progress[n];
      if (!part) return;
      const soFar = part.seconds_needed ? `${clock(part.seconds_read)} / ${clock(offer.min_read_seconds)}` : `${part.percent_read}% / ${offer.min_read_percent}%`;
      mark(row, isDone(part) ? "done" : "", part.seconds_read && soFar);
    });
    for (const note of box.querySelectorAll("[data-out-of-days]")) note.hidden = !isOutOfDays(offer);
  }

  function drawWins(won) {
    const rows = won.sort((a, b) => b.win.id - a.win.id).map((offer) => {
      const row = find("wins").querySelector("template").content.cloneNode(true), link = row.querySelector("a");
      const day = offer.day && new Date(offer.day).toLocaleDateString(document.documentElement.lang, { month: "long", day: "numeric", timeZone: "UTC" });
      link.href = offer.url;
      link.dataset.stage = offer.stage;
      row.querySelector("span span").textContent = offer.title;
      row.querySelector("small").textContent = offer.stage == "reversed" ? offer.detail : day || "";
      row.querySelector("b").textContent = offer.win.amount ? `¥${offer.win.amount}` : offer.worth;
      return row;
    });
    const list = find("wins").querySelector("ul");
    list.textContent = "";
    list.append(...rows);
    find("wins").hidden = !rows.length;
  }

  // The links are in the order of need, so the first that still helps is next.
  function drawNext(offers) {
    const wanted = offers.flatMap(articlesWanted), forGoal = goal ? articlesWanted(goal) : [];
    const finished = all(".series [data-mark=done]").map((row) => row.dataset.article);
    const rank = (link) => forGoal.includes(link.dataset.article) ? -1 : wanted.includes(link.dataset.article) ? 0 : finished.includes(link.dataset.article) ? 2 : 1;
    const links = all(".reading-list a"), shown = all(".reading-list li:not([hidden])").length;
    links.sort((a, b) => rank(a) - rank(b)).forEach((link, n) => {
      link.parentNode.hidden = n >= shown;
      link.closest("ul").append(link.parentNode);
    });
    if (!links.length) return;
    find("read-next").hidden = offers.some(asksReading) && !offers.some((offer) => offer.stage == "locked" && isWantedToday(offer));
    find("read-next").href = links[0].href;
    find("read-next").firstChild.textContent = links[0].dataset.call;
  }

  function tick() {
    for (const line of all("[data-until]")) {
      const seconds = Math.ceil((Date.parse(line.dataset.until) - now()) / 1000), days = Math.floor(seconds / 86400);
      const figure = line.lastElementChild, before = line.previousElementSibling;
      // Tomorrow's countdown waits for today's.
      line.hidden = seconds <= 0 || !!(before && before.dataset.until && !before.hidden);
      figure.textContent = (days > 0 ? `${days}${figure.dataset.days} ` : "") + clock(Math.max(0, seconds));
    }
  }

  const isBehind = () => "awaitsRewards" in find("campaign").dataset || now() >= Date.parse(find("campaign").dataset.midnight);

  async function lookAgain() {
    clearTimeout(lookTimer);
    if (document.hidden) return; // Being shown again brings an arrival.
    try {
      const fresh = new DOMParser().parseFromString(await (await fetch(location.pathname)).text(), "text/html").getElementById("campaign");
      if (fresh && gist(fresh) != gist(find("campaign"))) {
        if (find("more") && find("more").open) fresh.querySelectorAll("#more").forEach((more) => more.open = true);
        find("campaign").replaceWith(fresh);
        tick();
        arrivals = looks = 0;
        await arrive();
      }
    } catch (error) {} // No network.
    lookLater();
  }

  function lookLater() {
    clearTimeout(lookTimer);
    if (isBehind()) lookTimer = setTimeout(lookAgain, (1 + Math.random()) * Math.min(LONGEST_LOOK_MS, FIRST_LOOK_MS * 1.5 ** looks++));
  }

  // offers.js has heard the arrival first.
  document.addEventListener("goal", ({ detail }) => goal = detail);
  document.addEventListener("arrival", ({ detail }) => {
    const offers = detail.rewards, onPage = (offer) => all(`[data-prize="${offer.id}"]`)[0];
    const [streak] = offers.filter((offer) => offer.streak_days && offer.progress.length).sort((a, b) => b.streak_days - a.streak_days);
    clockAheadMs = Date.now() - Date.parse(detail.now);
    for (const offer of offers.filter(onPage)) drawPrize(onPage(offer), offer);
    drawToday(offers.filter((offer) => offer.day && onPage(offer)), streak);
    drawCalendar(offers, streak);
    drawWins(offers.filter((offer) => offer.win));
    drawNext(offers);
    tick();
    // The first arrival comes with a fresh page. A later one may come after a pause, an edit or midnight.
    if (arrivals++) lookAgain();
    else lookLater();
  });
  setInterval(() => arrivals && tick(), 1000);
})();
