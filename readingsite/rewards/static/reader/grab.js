// Opens a red packet or claims a coupon. Repeating the request is safe: a winner gets the same prize back.

// A visitor who has typed the pass-phrase comes back to it after signing up. Storage may be turned off.
function keepPassphrase(rewardId, phrase) {
  const key = `passphrase:${rewardId}`;
  try {
    if (phrase) sessionStorage[key] = phrase;
    else if (phrase == "") sessionStorage.removeItem(key);
    return sessionStorage[key];
  } catch (error) {}
}

// `root` holds one reward, and hears the arrivals. `send` is a `fetch` that says who is calling.
function offerGrab(root, { arrive, send, isVisitor, signUp, over = () => {} }) {
  const find = (id) => root.querySelector(`#${id}`);
  const reward = find("reward"), data = reward.dataset, button = find("grab"), countdown = find("countdown"), passphrase = find("passphrase");
  const TRIES = 8, LONGEST_WAIT_MS = 8000, TIMEOUT_MS = 10000, SPIN_MS = 700, PAGE_LIFE_MS = 2000, LOOKS = 4;
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  const form = find("questions"), isAsking = () => "asking" in data;
  const say = (text) => root.querySelectorAll("#answer, #verdict").forEach((each) => each.textContent = text);
  let offer = {}, lastWord, listIsFinal = data.stage == "over";

  const keep = (phrase) => keepPassphrase(data.reward, phrase);
  if (passphrase) Object.assign(passphrase, { value: keep() || "", oninput: () => keep(passphrase.value) });

  function showQuestions(shown) {
    reward.toggleAttribute("data-asking", shown);
    if (form) form.hidden = !shown;
  }

  const chosen = () => Object.fromEntries([...form.querySelectorAll(":checked")].map((each) => [each.name, each.value]));

  // What was chosen stays chosen, if the editor has changed only the other questions.
  function drawQuestions(questions) {
    const before = chosen(), list = form.querySelector("div");
    list.textContent = "";
    for (const { id: name, text, choices } of questions) {
      const group = list.appendChild(form.querySelector("template").content.firstElementChild.cloneNode(true));
      const blank = group.removeChild(group.lastElementChild);
      group.firstElementChild.textContent = text;
      for (const { id: value, text } of choices) {
        const label = group.appendChild(blank.cloneNode(true));
        Object.assign(label.firstElementChild, { name, value, checked: before[name] == value });
        label.lastElementChild.textContent = text;
      }
    }
    showQuestions(true);
    find("questions-title").focus();
  }

  // The answer, or else the words for why there is none.
  async function ask(body) {
    const stop = new AbortController();
    setTimeout(() => stop.abort(), TIMEOUT_MS);
    const headers = { "Content-Type": "application/json" };
    const response = await send(data.grab, { method: "POST", headers, body, signal: stop.signal }).catch(() => {});
    if (!response) return { excuse: stop.signal.aborted ? data.retrying : data.offline };
    const answer = await response.json().catch(() => ({})); // A proxy's error page says nothing.
    return answer.outcome && answer.outcome != "unavailable" ? answer : { excuse: data.retrying };
  }

  async function insist() {
    // Fixed now: a repeat with other answers would be a second try.
    const given = { ...passphrase && { passphrase: passphrase.value }, ...isAsking() && { answers: chosen() } };
    for (let tries = 1; ; tries++) {
      const answer = await ask(JSON.stringify(given));
      if (!answer.excuse) return answer;
      if (tries == TRIES) return { detail: data.gaveUp };
      say(answer.excuse);
      // Jitter, so that a crowd turned away together does not come back together.
      await sleep(1000 + Math.random() * Math.min(LONGEST_WAIT_MS, 500 * 2 ** tries));
    }
  }

  function markOwnShare() {
    for (const row of root.querySelectorAll("[data-win]")) row.querySelector(".badge").hidden = !offer.win || row.dataset.win != offer.win.id;
  }

  // The list of winners is shared, so it can be a few seconds behind this reader's own news.
  async function refreshWinners() {
    const before = find("details").textContent;
    for (let look = 0; look < LOOKS; look++) {
      const page = new DOMParser().parseFromString(await (await fetch(location.pathname)).text(), "text/html");
      const fresh = page.getElementById("reward");
      if (!fresh) return;
      find("details").replaceWith(fresh.querySelector("#details"));
      markOwnShare();
      const newest = Math.max(0, ...[...root.querySelectorAll("[data-win]")].map((row) => row.dataset.win));
      if (offer.win ? newest >= offer.win.id && find("details").textContent != before : fresh.dataset.stage == "over") return;
      await sleep(PAGE_LIFE_MS);
    }
  }

  button.onclick = async () => {
    if (reward.hasAttribute("aria-busy")) return;
    if (passphrase && !passphrase.value.trim() && !isVisitor()) return passphrase.focus();
    for (const each of [reward, button]) each.setAttribute("aria-busy", "true");
    say("");
    const tapped = Date.now(), spin = sleep(SPIN_MS), answer = await insist(), waitedMs = Date.now() - tapped;
    await spin;
    for (const each of [reward, button]) each.removeAttribute("aria-busy");
    if (answer.outcome == "sign_in") return signUp();
    const ways = answer.outcome == "verify_first" ? [...root.querySelectorAll("#verify a")] : [];
    if (ways.length) return (inWeChat && ways.find((way) => "wechat" in way.dataset) || ways[0]).click();
    find("prize").textContent = answer.amount || answer.code || "";
    const stage = answer.tries_left === 0 ? "over" : new URLSearchParams(data.stages).get(answer.outcome), wasAsking = isAsking();
    if (answer.tries_left) find("tries-left").textContent = answer.tries_left;
    if (answer.questions) drawQuestions(answer.questions);
    if (answer.questions && !wasAsking) answer.detail = ""; // The form's heading says it.
    if (answer.outcome == "wrong_answer" && !answer.tries_left) answer.detail += ` ${data.noTries}`;
    // A tap that came too early keeps its button: no countdown is running to bring it back.
    data.stage = stage && stage != "waiting" ? stage : "ready";
    if (data.stage == "yours") keep("");
    lastWord = { stage: data.stage, text: answer.detail, noTries: answer.tries_left === 0 };
    // A grab knows better than what was kept of an earlier answer.
    Object.assign(offer, { stage: data.stage, detail: answer.detail, tries_left: answer.tries_left });
    if (!["ready", "paused"].includes(data.stage)) showQuestions(false);
    say(answer.detail);
    // The form has gone from under the keyboard's focus, and the page is shorter.
    if (wasAsking && !isAsking()) Object.assign(find("answer"), { tabIndex: -1 }).focus();
    if (data.stage == "over") over();
    if (answer.tries_left === 0) return;
    if (data.stage == "yours" || data.stage == "locked") await arrive();
    // The whole crowd hears this at once. A slow answer means that others' grabs are still queueing.
    if (data.stage == "over") await sleep(Math.random() * 3000 + Math.min(LONGEST_WAIT_MS, 5 * waitedMs));
    if (reward.querySelector(".winners") && ["yours", "over", "reversed"].includes(data.stage)) refreshWinners().catch(() => {});
  };

  if (form) form.onsubmit = (event) => {
    event.preventDefault();
    button.click();
  };

  // Enter also ends a word in a Chinese keyboard, which Safari tells only by this key code.
  if (passphrase) passphrase.onkeydown = (event) => {
    if (event.key == "Enter" && !event.isComposing && event.keyCode != 229) button.click();
  };

  function showWin({ amount, code, code_state, code_state_name, last_day_name }) {
    find("prize").textContent = amount || code;
    if (!code) return;
    const spent = code_state != "usable";
    find("prize").classList.toggle("spent", spent);
    Object.assign(find("code-state"), { hidden: !spent || data.stage == "reversed", textContent: code_state_name });
    find("last-day").textContent = last_day_name;
    find("last-day").parentNode.hidden = !last_day_name;
  }

  function tick() {
    const ms = offer.opensAt - Date.now(), seconds = Math.ceil(ms / 1000), days = Math.floor(seconds / 86400);
    clearTimeout(tick.timer);
    if (!(ms > 0)) return;
    countdown.textContent = (days > 0 ? `${days}${countdown.dataset.days} ` : "") + clock(seconds);
    tick.timer = setTimeout(tick, ms % 1000 || 1000);
  }

  // A busy site has not said how far the reader is. It takes grabs first, so a tap can decide.
  root.addEventListener("arrival:refused", () => {
    if (!lastWord && ["locked", "waiting"].includes(data.stage)) data.stage = "ready";
  });

  // offers.js has just drawn the stage and the ring.
  root.addEventListener("arrival", ({ detail }) => {
    if (!detail.rewards.length) return; // A draft's preview.
    [offer] = detail.rewards;
    if (offer.win) showWin(offer.win);
    else find("prize").textContent = "";
    // An editor who corrects a question gives back the tries that it cost.
    if (lastWord && lastWord.noTries && offer.tries_left) lastWord = null;
    if (lastWord && lastWord.stage == "over" && !offer.win) data.stage = offer.stage = "over";
    if (lastWord && lastWord.stage == data.stage) say(lastWord.text);
    else if (data.stage == "yours") say("");
    if (!["ready", "paused"].includes(data.stage)) showQuestions(false);
    markOwnShare();
    if (data.stage == "over" && offer.tries_left !== 0 && !listIsFinal && !lastWord && reward.querySelector(".winners")) {
      listIsFinal = true;
      refreshWinners().catch(() => {});
    }
    if (countdown) tick();
  });
}
