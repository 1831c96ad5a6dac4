// The findings, and how one opens on the timeline.

const FIRST_FINDINGS = 4;
const MOST_CAPTIONS = 6;
const NO_LOSSES = ["hot_spot", "mpi_startup", "sleep", "other_time", "too_few_cores"];

// The finding's text, with its place in the source set as code.
/** @param {TableRecord} finding */
function sentenceOf({ text, site }) {
  const at = site ? text.indexOf(site) : -1;
  if (at < 0) return element("p", {}, text);
  return element("p", {}, text.slice(0, at), element("code", {}, site), text.slice(at + site.length));
}

/** @param {TableRecord} finding */
function costOf({ seconds, saving_seconds: saving, shown }) {
  return element("div.cost", { style: saving || seconds ? "" : "visibility: hidden" },
    element("b", {}, saving ? shown.saving_seconds : shown.seconds),
    element("span.faint", {}, saving ? "to be saved" : `${shown.share} of the run`));
}

/** @param {Excerpt} excerpt */
function excerptOf({ file, line, first, lines, problem }) {
  return element("figure", {}, element("figcaption.faint", {}, `${file}:${line}${problem ? `: ${problem}` : ""}`),
    problem ? null : element("pre", {}, ...lines.map((text, i) =>
      element(first + i === line ? "div.site" : "div", { "data-line": first + i }, text))));
}

class Findings {
  /** @param {Table} table @param {Excerpt[][]} sources */
  constructor(table, sources) {
    this.all = recordsOf(table);
    this.sources = sources;
    this.timeline = /** @type {Timeline|null} */ (null);
    this.number = 0; // Of the one that is open.
    this.sourceBox = element("div.sources");
    this.cards = this.all.map((finding, index) => this.cardOf(finding, index));

    const section = addSection("findings", "Findings", table.explanation);
    const more = button(`Show all ${this.cards.length}`, () => {
      for (const card of this.cards) card.hidden = false;
      this.cards[FIRST_FINDINGS].focus();
      more.remove();
    });
    section.append(...this.cards);
    if (!this.cards.length) section.append(element("p", {}, "No loss is large enough to name."));
    if (this.cards.length > FIRST_FINDINGS) section.append(more);
    if (table.omitted) section.append(omissionNote(table));
    addLink("findings", "Findings");
  }

  /** @param {TableRecord} finding @param {number} index */
  cardOf(finding, index) {
    return element(NO_LOSSES.includes(finding.kind) ? "div.finding.work" : "div.finding", { hidden: index >= FIRST_FINDINGS, tabIndex: -1 },
      costOf(finding),
      element("div", {}, element("h3", {}, `${index + 1}. ${finding.title}`), sentenceOf(finding),
        finding.chain === null ? null : element("p", {}, element("code", {}, finding.chain)),
        element("p.faint", {}, finding.advice)));
  }

  /** @param {Timeline} timeline */
  linkTo(timeline) {
    const { recording } = timeline;

    this.timeline = timeline;
    timeline.details.box.after(this.sourceBox);
    this.all.forEach(({ end_seconds: end, location, site }, index) => {
      const hasPlace = end === null ? recording.places.some((place) => place.site === site || place.name === site) : recording.rowWithId(location);
      const onclick = (event) => { event.preventDefault(); this.open(index + 1); };
      if (hasPlace || this.sources[index]?.length)
        this.cards[index].querySelector("h3").append(" ", element("a", { href: `#finding-${index + 1}`, onclick }, "Show on the timeline"));
    });
  }

  /** @param {Mark[]} marks */
  captionsOf(marks) {
    const { timeline } = this, goTo = (mark) => { timeline.frame(mark); timeline.goToTime(mark.row, (mark.begin + mark.end) / 2); };
    return element("div.captions", {},
      ...marks.slice(0, MOST_CAPTIONS).map((mark) => element(mark.isCause ? "button.cause" : "button", { type: "button", onclick: () => goTo(mark) }, mark.caption)),
      marks.length > MOST_CAPTIONS ? element("span.faint", {}, `and ${formatCount(marks.length - MOST_CAPTIONS)} more that wait`) : null);
  }

  /** @param {number} number */
  setScene(number) {
    const { timeline } = this, finding = this.all[number - 1], marks = finding ? marksOf(timeline.recording, finding) : [];

    this.number = finding ? number : 0;
    timeline.banner.hidden = !finding;
    timeline.scene = finding ? {
      marks, rows: new Set(marks.map(({ row }) => row)),
      begin: greatest(marks, ({ begin }) => -begin)?.begin, end: greatest(marks, ({ end }) => end)?.end,
    } : null;
    this.sourceBox.replaceChildren(...(this.sources[number - 1] ?? []).map(excerptOf));
    if (!finding) return;
    timeline.banner.replaceChildren(
      element("div.heading", {}, element("h3", {}, `${number}. ${finding.title}`), element("span.tools", {}, button("×", () => this.open(0), "Close the finding"))),
      sentenceOf(finding), this.captionsOf(marks));
  }

  // 0 closes the one that is open.
  /** @param {number} number */
  open(number) {
    const { timeline } = this;

    this.setScene(number);
    timeline.arrange();
    timeline.setScroll(0);
    timeline.setSelection(null, null);
    if (timeline.scene?.marks.length) timeline.frame(timeline.scene);
    timeline.section.scrollIntoView();
    timeline.scroller.focus({ preventScroll: true });
    address.noteStep("timeline");
  }

  save() { return { finding: this.number, ...this.timeline.save() }; }

  /** @param {URLSearchParams} keys */
  load(keys) {
    this.setScene(Number(keys.get("finding")));
    this.timeline.load(keys);
  }
}
