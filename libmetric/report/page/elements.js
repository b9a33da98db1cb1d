// Makes elements. Strings become text nodes, never markup.
"use strict";
const $ = (id) => document.getElementById(id);
const present = (children) => children.flat().filter((child) => child || child === 0);
const fill = (parent, ...children) => parent.replaceChildren(...present(children));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, ...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS($("rate").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  fill(made, ...children);
  return made;
}

const swatch = (colour) => element("span", { className: "swatch", style: `background: ${colour}` });
const plainButton = (onclick, ...children) => element("button", { className: "plain", onclick }, ...children);

// Redraws what is inside `parent`. If a button there had the focus, its successor gets it.
function redraw(parent, ...children) {
  const focused = [...parent.querySelectorAll("button")].indexOf(document.activeElement);
  fill(parent, ...children);
  parent.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
}

// Calls the action that `actions` has for a key. The browser keeps all other keys, and its shortcuts.
function listenToKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const action = actions[event.key === "=" ? "+" : event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action || ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph"))) return;
    event.preventDefault();
    action(event);
  });
}

// Where a pointer is, from the top left corner of `target`.
function placeIn(target, event) {
  const box = target.getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}
