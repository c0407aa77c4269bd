"use strict";

// Building elements. Strings only ever become text nodes, so no name can turn into markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes = {}, ...children) {
	const made = document.createElement(tag);
	for (const [name, value] of Object.entries(attributes))
		made.setAttribute(name, value);
	made.append(...children);
	return made;
}

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Takes a list, as there may be more children than a call can have arguments.
 * @param {Element} parent
 * @param {(Node | string)[]} children
 */
function setChildren(parent, children) {
	const fragment = document.createDocumentFragment();
	children.forEach(child => fragment.append(child));
	parent.replaceChildren(fragment);
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Node[]} controls
 * @param {Node[]} content
 */
function panel(id, title, controls, ...content) {
	const head = element("div", { class: "panel-head" }, element("h2", {}, title), ...controls);
	return element("section", { class: "panel", id, "aria-label": title }, head, ...content);
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {Record<string, string>} attributes
 */
function button(text, action, attributes = {}) {
	const made = element("button", { type: "button", ...attributes }, text);
	made.addEventListener("click", action);
	return made;
}

/**
 * A button that stays pressed while setPressed() says so.
 * @param {string} id
 * @param {string} text
 * @param {string} title
 * @param {(pressed: boolean) => void} action
 */
function toggle(id, text, title, action) {
	const made = button(text, () => action(made.getAttribute("aria-pressed") !== "true"), { id, title });
	return made;
}

/**
 * @param {Element} control
 * @param {boolean} isPressed
 */
function setPressed(control, isPressed) {
	control.setAttribute("aria-pressed", String(isPressed));
}

/**
 * The browser must not restore it by itself, as it would then disagree with the rest of the page.
 * @param {string} id
 * @param {string} label
 * @param {string[]} choices
 * @param {(index: number) => void} action
 */
function chooser(id, label, choices, action) {
	const made = element("select", { id, "aria-label": label, autocomplete: "off" });
	setChildren(made, choices.map(choice => element("option", {}, choice)));
	made.addEventListener("change", () => action(made.selectedIndex));
	return made;
}

/**
 * @param {Record<string, string>} attributes
 * @param {(text: string) => void} action
 */
function searchBox(attributes, action) {
	const made = element("input", {
		type: "search", spellcheck: "false", autocomplete: "off", autocapitalize: "off", ...attributes,
	});
	made.addEventListener("input", () => action(made.value));
	return made;
}

/** @param {string[]} texts */
function footnotes(texts) {
	return texts.filter(Boolean).map(text => element("p", { class: "footnote" }, text));
}

/**
 * @param {string} color
 * @param {string} text
 */
function legendItem(color, text) {
	const swatch = element("i", { class: "swatch" });
	swatch.style.background = color;
	return element("span", { class: "legend-item" }, swatch, element("bdi", {}, text));
}

/**
 * @param {Node[] | undefined} content
 * @param {MouseEvent} event
 */
function showTooltip(content, event) {
	const tooltip = byId("tooltip"), page = document.documentElement;
	tooltip.hidden = !content;
	if (!content)
		return;
	setChildren(tooltip, content);
	const left = Math.min(event.clientX + 14, page.clientWidth - tooltip.offsetWidth - 8);
	const fitsBelow = event.clientY + 26 + tooltip.offsetHeight < page.clientHeight;
	const top = event.clientY + (fitsBelow ? 18 : -12 - tooltip.offsetHeight);
	tooltip.style.transform = `translate(${Math.max(left, 0)}px, ${Math.max(top, 0)}px)`;
}

function hideTooltip() {
	byId("tooltip").hidden = true;
}

/**
 * Shows what @describe says about whatever a mouse is on within @area.
 * @param {HTMLElement} area
 * @param {(event: PointerEvent) => Node[] | undefined} describe
 */
function addTooltip(area, describe) {
	area.addEventListener("pointermove", event => {
		if (event.pointerType !== "touch")
			showTooltip(describe(event), event);
	});
	area.addEventListener("pointerleave", event => {
		if (event.pointerType !== "touch")
			hideTooltip();
	});
}

/**
 * @param {string} heading
 * @param {(Node | string)[][]} rows
 */
function tooltipContent(heading, rows) {
	const lines = rows.map(row => element("tr", {}, ...row.map(cell => element("td", {}, cell))));
	return [element("strong", {}, heading), element("table", {}, ...lines)];
}
