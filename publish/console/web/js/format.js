/** @import { Alert, Camera, Fix } from "./types.js" */

export const METRES_A_MILE = 1852;

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString("en-GB")} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(parts: (string | false | undefined)[]) => string} */
export const joined = (parts) => parts.filter(Boolean).join(" · ");

/** @param {string | number} time A ship's log is kept in UTC, and so is every time here. */
export const clock = (time) => new Date(time).toISOString().slice(11, 19);

/** @param {string} time */
export const moment = (time) => `${new Date(time).toISOString().slice(0, 10)} ${clock(time)}`;

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${(seconds / 3600).toFixed(1)} h` : `${Math.round(seconds / 86_400)} days`;
}

/** @param {number} count */
export const bytes = (count) => (count < 1e9 ? `${(count / 1e6).toFixed(1)} MB` : `${(count / 1e9).toFixed(1)} GB`);

/** @param {number} angle Brought within -180 to 180. */
export const signed = (angle) => angle - 360 * Math.round(angle / 360);

/** @param {number} angle Written as a bearing is spoken, in three figures. */
export const degrees = (angle) => String(((Math.round(angle) % 360) + 360) % 360).padStart(3, "0") + "°";

/** @param {number} metres */
export const distance = (metres) => `${(metres / METRES_A_MILE).toFixed(metres < METRES_A_MILE ? 2 : 1)} NM`;

/** @param {Fix} fix */
export function bearing(fix) {
  if (fix.true_bearing_deg !== undefined) return degrees(fix.true_bearing_deg) + "T";
  return fix.relative_bearing_deg === undefined ? undefined : degrees(fix.relative_bearing_deg) + "R";
}

/** @param {Fix} fix Gives an empty string where nothing is known. */
export const place = (fix) => joined([bearing(fix), fix.range_m !== undefined && distance(fix.range_m)]);

/** @param {Alert} alert */
export function headline(alert) {
  const contact = `${alert.closing ? "Closing contact" : "Contact"} ${alert.track}`;
  return { contact, blind: "Camera blind", drill: "Drill", fault: "Fault" }[alert.kind] ?? alert.kind;
}

/** @type {Record<string, [label: string, tone: string]>} */
const SIGHTS = {
  starting: ["Starting", "caution"],
  watching: ["Watching", "good"],
  slowed: ["Slowed", "caution"],
  lost: ["Camera lost", "alarm"],
  frozen: ["Picture frozen", "alarm"],
  late: ["Picture late", "alarm"],
  no_detector: ["No detection", "alarm"],
};

/** @param {Camera} camera */
export function sight(camera) {
  const [label, tone] = SIGHTS[camera.state];
  return { label, tone, blind: tone === "alarm" };
}

/** @param {Alert} alert Where a contact is, or what else has happened. */
export function subject(alert) {
  return alert.kind === "contact" ? joined([alert.camera, place(alert)]) : alert.summary;
}
