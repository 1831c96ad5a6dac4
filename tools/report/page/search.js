// A field to search by name, with a count of the matches and ways to the next and the previous.

class SearchBox {
  // `onChange` finds the matches of the text, in lower case, and says how many there are.
  /** @param {string} section @param {(text: string) => number} onChange @param {(direction: number) => void} onStep */
  constructor(section, onChange, onStep) {
    this.onChange = onChange;
    this.input = element("input", {
      type: "search", placeholder: "Search by name", "aria-label": "Search by name",
      oninput: () => { this.update(); address.noteGesture(section); },
      onkeydown: (event) => runKey(event, { Enter: () => onStep(1), "Shift+Enter": () => onStep(-1) }),
    });
    this.status = element("output.faint");
    this.steps = [button("‹", () => onStep(-1), "Previous match"), button("›", () => onStep(1), "Next match")];
    this.box = element("span.search", {}, this.input, this.status, ...this.steps);
    this.count = 0;
  }

  get text() { return this.input.value; }

  /** @param {string|null} text */
  set(text) {
    this.input.value = text ?? "";
    this.update();
  }

  update() {
    const wanted = this.text.trim().toLowerCase();
    this.count = this.onChange(wanted);
    this.status.textContent = wanted ? `${formatCount(this.count)} found` : "";
    for (const step of this.steps) step.disabled = !this.count;
  }

  /** @param {number} index */
  showPosition(index) {
    this.status.textContent = `${formatCount(index + 1)} of ${formatCount(this.count)}`;
  }
}
