// Fills the article page's rings with the time that the server has credited.
(() => {
  const rings = [...document.querySelectorAll("[data-stage=locked] .ring")];
  let total = -1, timer;

  function show(seconds) {
    if (seconds <= total) return;
    total = seconds;
    let soonest = Infinity;
    for (const ring of rings) {
      const need = +ring.dataset.need, left = Math.max(0, need - Math.max(total, ring.dataset.read));
      ring.querySelector("[pathLength]").setAttribute("stroke-dasharray", `${100 - 100 * left / need} 100`);
      ring.querySelector("b").textContent = new Date(left * 1000).toISOString().slice(11, 19).replace(/^00:0?|^0/, "");
      if (left) soonest = Math.min(soonest, left);
      else ring.closest("[data-stage]").dataset.stage = "ready";
    }
    // One extra beat when a reward falls due, so that the reader does not wait out the interval.
    clearTimeout(timer);
    if (soonest < Infinity) timer = setTimeout(() => document.dispatchEvent(new Event("reading:beat")), soonest * 1000);
  }

  document.addEventListener("reading:credited", ({ detail }) => show(detail.before + detail.seconds));
  show(0);
})();
