// A timeline is one stop for the Tab key. The arrow keys move among its bars, and its caption reads them out.
function neighbour(bar, key) {
  const barsOf = (lane) => all("[tabindex]", lane).sort((a, b) => a.offsetLeft - b.offsetLeft);
  const lanes = all(".lane", bar.closest(".lanes")).filter((lane) => barsOf(lane).length);
  const lane = bar.closest(".lane");
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[key];
  if (key === "ArrowLeft" || key === "ArrowRight") return barsOf(lane)[barsOf(lane).indexOf(bar) + step];
  const next = lanes[lanes.indexOf(lane) + step];
  return next && (barsOf(next).findLast((each) => each.offsetLeft <= bar.offsetLeft) ?? barsOf(next)[0]);
}

addEventListener("keydown", (event) => {
  if (!event.target.matches(".lane [tabindex]") || !event.key.startsWith("Arrow") || event.altKey) return;
  event.preventDefault();
  neighbour(event.target, event.key)?.focus();
});

addEventListener("focusin", ({ target }) => {
  if (!target.matches(".lane [tabindex]")) return;
  const figure = target.closest("figure");
  for (const stop of all("[tabindex='0']", figure)) stop.tabIndex = -1;
  target.tabIndex = 0;
  figure.querySelector(".reading").textContent = `${target.closest(".lane").firstElementChild.title}, ${target.title}`;
});

// Where a timeline is wider than the screen, it opens at the breaking write.
const onShow = new IntersectionObserver((sightings) => {
  for (const { target, isIntersecting } of sightings) {
    if (!isIntersecting) continue;
    const line = target.querySelector(".break").getBoundingClientRect();
    target.scrollLeft += line.left - target.getBoundingClientRect().left - target.clientWidth * 0.75;
    onShow.unobserve(target);
  }
});
for (const picture of all(".timeline")) onShow.observe(picture);

addEventListener("click", async ({ target }) => {
  if (target.matches("[data-unfold]")) {
    const cards = all("details[data-item]:not([hidden])");
    const opens = cards.some((card) => !card.open);
    for (const card of cards) card.open = opens;
  }
  if (!target.matches("[data-copy]")) return;
  const text = target.closest(".account").querySelector(".bug-report");
  const note = target.nextElementSibling;
  try {
    await navigator.clipboard.writeText(text.textContent);
    note.textContent = "Copied";
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    text.closest("details").open = true;
    getSelection().selectAllChildren(text);
    text.scrollIntoView({ block: "nearest" });
    note.textContent = "Selected: now copy it";
  }
});
