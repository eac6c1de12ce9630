import { path } from "./api.js";
import { openAlert } from "./detail.js";
import { el, fill, reconcile, setText } from "./dom.js";
import { clock, headline, joined, moment, subject } from "./format.js";

/** @import { Alert } from "./types.js" */

/** @param {Alert} alert */
function create(alert) {
  return el("li", { class: "alert", "data-kind": alert.kind },
    el("button", { class: "open", click: () => openAlert(alert.id) },
      el("span", { class: "thumb" }, alert.kind), el("span", { class: "words" }, el("strong"), el("span"), el("span"))),
    el("span", { class: "tag" }));
}

/** @type {(alert: Alert) => [label: string, tone: string]} */
function standing(alert) {
  if (alert.false) return ["False", ""];
  if (!alert.acknowledged) return ["New", "alarm"];
  if (alert.ending) return ["Ended", ""];
  return ["Active", alert.kind === "contact" ? "good" : "caution"];
}

/**
 * Makes a list show a card for each alert.
 * @param {HTMLElement} list
 * @param {Alert[]} alerts
 * @param {boolean} dated
 */
export function showAlerts(list, alerts, dated) {
  reconcile(list, alerts, (alert) => alert.id, create).forEach((card, i) => {
    const alert = alerts[i];
    const [thumb, words] = card.children[0].children;
    const [label, tone] = standing(alert);
    card.dataset.tone = tone;
    setText(card.children[1], label);
    setText(words.children[0], headline(alert));
    setText(words.children[1], dated ? subject(alert) : joined([clock(alert.started), subject(alert)]));
    setText(words.children[2], dated ? moment(alert.started) : "");
    if (alert.evidence.crop && !thumb.children.length) {
      fill(thumb, el("img", { class: "thermal", alt: "", loading: "lazy", src: path("alerts", alert.id, "crop") }));
    }
  });
}
