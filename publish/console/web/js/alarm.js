import { act, path } from "./api.js";
import { find, setText } from "./dom.js";
import { clock, counted, headline, joined, sight, subject } from "./format.js";
import { Siren } from "./siren.js";

/** @import { Alert, Status } from "./types.js" */

/** Stands in for an alert's id when it is the connection that is lost. */
const LINK = "link";

/** The strip that says whether all is well, and sounds when it is not. */
export class Alarm {
  #siren = new Siren((allowed) => (find("#sound").hidden = allowed));
  /** @type {Set<string>} What has been silenced on this screen alone. */
  #silenced = new Set();
  /** @type {Status | null} */
  #status = null;
  #signedOut = false;

  constructor() {
    find("#acknowledge").addEventListener("click", () => this.acknowledge());
  }

  /** @type {(status: Status | null, signedOut: boolean) => void} */
  update(status, signedOut) {
    this.#status = status;
    this.#signedOut = signedOut;
    this.#silenced = new Set(this.#causes().filter((id) => this.#silenced.has(id)));
    this.#show();
  }

  /** Acknowledges every alert that waits. A viewer, or a screen that is cut off, can only silence itself. */
  async acknowledge() {
    if (this.#status && this.#mayAcknowledge()) {
      if (this.#status.unacknowledged) await act("POST", path("alerts", "acknowledge"));
    } else if (this.#signedOut) {
      location.assign("/sign-in");
    } else {
      this.#silenced = new Set(this.#causes());
      this.#show();
    }
  }

  #mayAcknowledge = () => this.#status !== null && document.body.dataset.role === "operator";
  #waiting = () => this.#status?.alerts.filter((alert) => !alert.acknowledged) ?? [];
  #causes = () => (this.#status ? this.#waiting().map((alert) => alert.id) : [LINK]);

  #show() {
    const waiting = this.#waiting();
    const urgent = waiting.find((alert) => alert.priority === "high");
    const [level, title, detail] = this.#words(urgent ?? waiting[0]);
    const sounding = this.#causes().some((id) => !this.#silenced.has(id));
    this.#siren.sound(sounding ? (urgent || !this.#status ? 3 : 2) : 0);

    Object.assign(find("#alarm").dataset, { level, sounding });
    setText(find("#alarm-title"), title);
    setText(find("#alarm-detail"), detail);
    find("#acknowledge").hidden = !sounding;
    const all = (this.#status?.unacknowledged ?? 0) > 1 ? " all" : "";
    setText(find("#acknowledge span"), this.#mayAcknowledge() ? "Acknowledge" + all : this.#signedOut ? "Sign in" : "Silence");
    document.title = level === "alarm" ? `ALARM: ${title}` : `${this.#status?.node} · irwatch`;
  }

  /** @type {(alert: Alert | undefined) => [level: string, title: string, detail: string]} */
  #words(alert) {
    const status = this.#status;
    if (this.#signedOut) return ["alarm", "Signed out", "This screen is not keeping watch"];
    if (!status) return ["alarm", "Connection lost", "This screen is not keeping watch. Trying again"];
    if (alert) {
      const more = status.unacknowledged > 1 && `and ${status.unacknowledged - 1} more`;
      return ["alarm", headline(alert), joined([subject(alert), clock(alert.started), more])];
    }
    const blind = status.cameras.filter((camera) => sight(camera).blind);
    if (blind.length) {
      return ["caution", `${counted(blind.length, "camera")} blind`, joined(blind.map((camera) => `${camera.camera}: ${sight(camera).label.toLowerCase()}`))];
    }
    const fault = status.alerts.find((other) => other.kind === "fault" && !other.ending);
    if (fault) return ["caution", "Fault", fault.summary];
    const muted = status.cameras.filter((camera) => camera.muted_until);
    if (muted.length) return ["caution", "Muted", joined(muted.map((camera) => `${camera.camera} until ${clock(camera.muted_until ?? "")}`))];
    if (status.cameras.some((camera) => camera.state === "starting")) return ["caution", "Starting", "Waiting for a picture"];
    return ["quiet", "Keeping watch", joined([counted(status.cameras.length, "camera"), "no alert waiting"])];
  }
}
