// The search shows each [data-item] that holds every word. A [data-group] lends its value to the items in it.
// An item's facets are its API, its features and its outcome. A search for facets alone is exact, so that a
// count elsewhere on the page can link to the very list that it counts.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const wordsOf = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);
const box = document.querySelector("#search");
const found = document.querySelector("#found");
const definition = document.querySelector("#definition");
const behaviours = all("[data-behaviour]");
const items = all("[data-item]").map((element) => {
  const own = wordsOf(element.dataset.item);
  let text = element.textContent + " " + own.join(" ");
  for (let parent = element; parent; parent = parent.parentElement) text += " " + (parent.dataset.group ?? "");
  return { element, facets: own, text: text.toLowerCase() };
});
const facets = new Set([...wordsOf(box.dataset.facets), ...items.flatMap((item) => item.facets)]);
let query = "";

function search(text) {
  query = text;
  if (box.value !== text) box.value = text;
  let plain = wordsOf(text).join(" ");
  for (const note of behaviours) {
    note.hidden = !plain.includes(note.dataset.behaviour);
    plain = plain.replace(note.dataset.behaviour, note.dataset.feature);
  }
  const wanted = wordsOf(plain);
  const isExact = wanted.every((word) => facets.has(word));
  const rows = definitionsOf(text);
  for (const item of items) {
    const has = (word) => (isExact ? item.facets : item.text).includes(word);
    item.element.hidden = !wanted.every(has) && !rows.includes(item.element);
  }
  for (const group of all("[data-group]")) {
    group.hidden = wanted.length > 0 && !group.querySelector("[data-item]:not([hidden])");
  }
  for (const part of all("[data-unsearched]")) part.hidden = wanted.length > 0;
  found.textContent = wanted.length ? `${items.filter((item) => !item.element.hidden).length} found` : "";
  definition.hidden = !rows.length;
  if (rows.length) {
    definition.href = "#" + rows[0].id;
    definition.textContent = "Defined as: " + rows[0].querySelector("code").textContent;
  }
}

// A pasted step finds the definition of the steps that differ from it only in their names and numbers.
const shapeOf = (step) =>
  wordsOf(step.replace(/^\s*(given|when|then|and|but|\*)\s/i, "").replace(/"[^"]*"|\d+|<[^>]*>/g, "_")).join(" ");
const stepLinks = all("a.step").map((link) => ({ shape: shapeOf(link.textContent), id: link.hash.slice(1) }));

function definitionsOf(text) {
  const shape = shapeOf(text);
  const ids = new Set(stepLinks.filter((link) => link.shape === shape).map((link) => link.id));
  return [...ids].map((id) => document.getElementById(id));
}
