// What the reader chose. It is kept in the URL's fragment and nowhere else, so that Back, a reload
// and a copied link all give the same view.

/**
 * @typedef {ThreadKey | "event" | "time" | "group" | "zoom" | "invert" | "inverted-zoom" | "search" |
 *     "function" | "dso" | "base" | "shares" | "by-function"} StateKey
 * @typedef {Partial<Record<StateKey, string | string[]>>} StateChange an empty value removes its key
 */

/** @type {StateChange} */
const NO_ZOOM = { zoom: "", "inverted-zoom": "" };

class State {
	/** @param {() => void} onChange */
	constructor(onChange) {
		this.onChange = onChange;
		this.values = new URLSearchParams(location.hash.slice(1));
		/** Changes that name the same step as the last one replace it in the history. */
		this.step = "";
		addEventListener("hashchange", () => {
			this.values = new URLSearchParams(location.hash.slice(1));
			this.step = "";
			onChange();
		});
	}

	/** @param {StateKey} key */
	get(key) {
		return this.values.get(key) || "";
	}

	/** @param {StateKey} key */
	all(key) {
		return this.values.getAll(key);
	}

	/** @param {StateKey} key */
	isOn(key, otherwise = false) {
		return this.get(key) ? this.get(key) === "1" : otherwise;
	}

	/** @param {StateChange} changes */
	change(changes, step = "") {
		const before = String(this.values);
		for (const [key, value = ""] of Object.entries(changes)) {
			this.values.delete(key);
			for (const item of value ? [value].flat() : [])
				this.values.append(key, item);
		}
		this.values.sort();
		if (String(this.values) !== before) {
			const fragment = `#${String(this.values).replace(/%2C/g, ",")}`;
			history[step && step === this.step ? "replaceState" : "pushState"](null, "", fragment);
			this.step = step;
		}
		this.onChange();
	}

	/**
	 * A button for a key that is on or off.
	 * @param {StateKey} key
	 * @param {string} text
	 * @param {string} title
	 */
	toggle(key, text, title, usual = false) {
		return toggle(key, text, title, isOn =>
			this.change({ [key]: isOn === usual ? "" : String(Number(isOn)) }));
	}
}
