// The script tag on another site. Every byte counts. After editing it, run `python -m tools.minify_tag`.
// SITE and HOST are written into the file, so that a copy of it, or a tag that has lost its attributes, still works.
const find = (selector) => document.querySelector(selector);
const tag = document.currentScript || find("script[data-host][src*=embed]") || { dataset: {} };
const [, origin] = /^(\w+:\/\/[^/]+)\/embed\.js/.exec(tag.src) || [], running = self.$readingsite;
const site = tag.dataset.site || origin != location.origin && origin || SITE;
// A page that swaps its body may run the tag again. The newest tag's attributes then count.
if (running) return running.data = tag.dataset;

let url, settled = true, canonical, canonicalOn, given, assertion, bearer, asking = 0, ticks = 0, turn = 0, said, loading;

// Storage may be turned off, and then a visitor is known only until the page is left.
let storage = {};
try {
  localStorage.readingsite = site;
  storage = localStorage;
} catch (error) {}
const stored = (name, value) => value == null ? storage[`readingsite:${name}`] : storage[`readingsite:${name}`] = value;

function complain({ outcome, detail, cure }) {
  if (said != outcome) console.error(`readingsite: ${said = outcome}: ${detail} ${cure || ""}`);
}

// rewards.js takes over `tell`, which passes on an event, or with none says that `answer` has changed.
const page = self.$readingsite = {
  data: tag.dataset,
  site, stored, complain, weigh,
  url: `${site}/api/v1/beat/`,
  text: () => settled && url && (find(page.data.body || "article") || document.body),
  tell() {},
  left: (beat) => stored("beat", beat),
  headers: () => ({
    "Accept-Language": page.data.lang || document.documentElement.lang || navigator.language,
    ...bearer && { Authorization: `Bearer ${bearer}` },
  }),

  async arrive(open, ticket, first_beat) {
    if (!settled || !url && (open || !assertion)) return {};
    const mine = turn, { host = HOST, campaign } = page.data, query = new URLSearchParams(location.search), beat = stored("beat");
    const body = JSON.stringify({
      host, campaign, open, ticket, url, assertion, first_beat,
      title: document.title.slice(0, 200),
      visitor: stored("visitor"),
      least_seconds: (page.text() && weigh(page.text())) / 1000 | 0,
      channel: query.get("ch") || "",
      rewards: query.getAll("reward").slice(0, 1),
      last_beat: beat ? JSON.parse(beat) : undefined,
    });
    page.left("");
    asking++;
    const answer = await counter.post(`${site}/api/v1/arrivals/`, { keepalive: first_beat, body, headers: page.headers() }), { outcome, rewards } = answer;
    asking--;
    if (mine != turn) return new Promise(() => {}); // It is about a page or a person that has gone.
    if (answer.bearer) [bearer, assertion] = [answer.bearer];
    stored("visitor", answer.visitor);
    if (rewards) {
      counter.arrived(page.answer = answer);
      page.tell();
      if (rewards.length && !loading) {
        loading = Object.assign(document.createElement("script"), { src: site + answer.script, onerror: () => loading = 0 });
        document.head.append(loading);
        loading.remove();
      }
      return answer;
    }
    complain(outcome ? answer : { outcome: "no_answer", detail: `Check ${site} and the page's connect-src.` });
    if (!answer.cure) return answer; // It may pass, so the counter tries again.
    if (answer.as_visitor) {
      if (bearer) end();
      bearer = assertion = undefined;
      return page.arrive(open);
    }
    assertion = undefined;
    return { outcome: "not_found" };
  },
};

function end() {
  counter.end();
  turn++;
  page.answer = 0;
  page.tell();
}

// Routers have no event in common, so it looks once a second. An app may leave its canonical link as it was,
// and one link without a fragment cannot stand for all its routes.
// In `#/page?id=x`, x may be a heading, as it always is in docsify, or else it says which page this is.
function address() {
  const here = location.href.replace(/#(?![!/]).*/, "").replace(/(#.*)\?(id=.*)/, (all, route, query) =>
    self.$docsify || /Heading/.test(document.getElementById(new URLSearchParams(query).get("id"))) ? route : all);
  const link = find("link[rel=canonical]"), route = here.replace(/\?[^#]*/, "");
  if (canonical != (canonical = link && link.href)) canonicalOn = route;
  return find(page.data.body || "*") ? canonical && canonicalOn == route && (/#/.test(canonical) || !/#.{2}/.test(here)) ? canonical : here : "";
}

function look() {
  if (url != address()) {
    end();
    url = address();
    settled = false; // The new page's title and canonical link may be a moment behind.
  } else if (!settled) counter.beat(settled = true);
  if (asking) return;
  if (given != (given = page.data.assertion)) {
    const wasSomeone = bearer;
    if (wasSomeone) end();
    [assertion, bearer] = [given];
    ticks = 0;
    if (wasSomeone) return counter.beat();
  }
  if (assertion && !(ticks++ % 5)) page.arrive();
}

url = address();
assertion = given = page.data.assertion;
const counter = page.counter = countReading(page);
counter.show();
setInterval(look, 1000);
