// Moves about the page. Each search and each link is an entry in the history, which keeps the reader's place.
const SEARCH = "#q=";
const folds = all("details");
const stops = all("main :is(a, summary)");
const menu = document.querySelector("#menu");
let beforeSearch = 0;

function remember() {
  const open = folds.map((fold) => +fold.open).join("");
  history.replaceState({ query, y: scrollY, open, focus: stops.indexOf(document.activeElement) }, "");
}

function restore(place) {
  search(place.query);
  folds.forEach((fold, index) => (fold.open = place.open[index] === "1"));
  stops[place.focus]?.focus({ preventScroll: true });
  scrollTo(0, place.y);
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function go(hash) {
  menu.setAttribute("aria-expanded", "false");
  if (hash.startsWith(SEARCH)) {
    search(decoded(hash.slice(SEARCH.length)));
    scrollTo(0, 0);
    return found.focus();
  }
  const target = document.getElementById(decoded(hash.slice(1)));
  if (!target || target.closest("[hidden]")) search("");
  if (!target) return;
  for (let fold = target; (fold = fold.closest("details")); fold = fold.parentElement) fold.open = true;
  const stop = target.matches("details") ? target.firstElementChild : target;
  if (stop.tabIndex < 0) stop.tabIndex = -1;
  stop.focus({ preventScroll: true });
  target.scrollIntoView();
}

function arrive() {
  if (history.state) restore(history.state);
  else go(location.hash);
}

box.addEventListener("input", () => {
  const isNew = !query;
  if (isNew) {
    beforeSearch = scrollY;
    remember();
  }
  search(box.value);
  scrollTo(0, query ? 0 : beforeSearch);
  history[isNew ? "pushState" : "replaceState"](null, "", query ? SEARCH + encodeURIComponent(query) : "#");
});

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  remember();
  const address = link.getAttribute("href");
  if (!address.startsWith("#")) return;
  event.preventDefault();
  history.pushState(null, "", address);
  go(address);
});

addEventListener("keydown", (event) => {
  if (event.target === box && event.key === "Enter") {
    const first = items.find((item) => !item.element.hidden)?.element;
    (definition.hidden ? first?.querySelector("summary, a") : definition)?.focus();
  } else if (event.target !== box && event.key === "/" && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    box.focus({ preventScroll: true });
    box.select();
  } else if (event.key === "Escape") {
    menu.setAttribute("aria-expanded", "false");
  }
});

menu.addEventListener("click", () => menu.setAttribute("aria-expanded", menu.ariaExpanded !== "true"));
history.scrollRestoration = "manual";
addEventListener("popstate", arrive);
addEventListener("scrollend", remember);
addEventListener("pagehide", remember);
arrive();
