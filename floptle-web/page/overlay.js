const MOST_ERRORS_SHOWN = 5;

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** All that the page shows over the canvas. Messages are only ever set as text. */
export class Overlay {
  #cover = find("#cover");
  #bar = /** @type {HTMLProgressElement} */ (find("progress"));
  #button = find("button");
  #errors = find("#errors");

  constructor() {
    this.#button.addEventListener("click", () => location.reload());
    this.#errors.addEventListener("click", () => this.#errors.replaceChildren());
  }

  /** @param {number} done From 0 to 1. The bar never falls. */
  showProgress(done) {
    this.#bar.value = Math.max(this.#bar.value, done);
  }

  uncover() {
    this.showProgress(1);
    this.#cover.hidden = true;
  }

  /** @param {{ heading: string, detail: string, action: string }} words */
  showEnd({ heading, detail, action }) {
    find("#heading").textContent = heading;
    find("#detail").textContent = detail;
    this.#button.textContent = action;
    this.#button.hidden = false;
    this.#bar.hidden = true;
    this.#cover.hidden = false;
  }

  /** @param {string} line */
  showNotice(line) {
    find("#notice").textContent = line;
  }

  /** @param {string} message */
  showError(message) {
    this.#errors.append(Object.assign(document.createElement("pre"), { textContent: message }));
    if (this.#errors.childElementCount > MOST_ERRORS_SHOWN) this.#errors.firstChild?.remove();
  }
}
