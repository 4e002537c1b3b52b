// Search shows each [data-item] that holds every word. A [data-group] lends its value to the items in it.
const box = document.querySelector("#search");
const items = [...document.querySelectorAll("[data-item]")].map((element) => {
  let words = element.textContent;
  for (let parent = element; parent; parent = parent.parentElement) words += " " + (parent.dataset.group ?? "");
  return { element, words: words.toLowerCase() };
});

function search() {
  const wanted = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const { element, words } of items) element.hidden = !wanted.every((word) => words.includes(word));
  for (const group of document.querySelectorAll("[data-group]")) {
    group.hidden = !group.querySelector("[data-item]:not([hidden])");
  }
  const found = items.filter(({ element }) => !element.hidden).length;
  document.querySelector("#found").textContent = wanted.length ? `${found} found` : "";
}

// A link may lead to something that is folded, or hidden by the search.
function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!target) return;
  if (target.closest("[hidden]")) {
    box.value = "";
    search();
  }
  if (target.matches("details")) target.open = true;
  target.scrollIntoView();
}

box.addEventListener("input", search);
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => reveal(event.target.closest("a[href^='#']")?.hash ?? ""));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === box) return;
  event.preventDefault();
  box.focus();
});
search();
reveal(location.hash);
