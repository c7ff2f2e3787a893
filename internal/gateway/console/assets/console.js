// @ts-check
// Keeps a page current, and shows times in the reader's zone. Nothing here makes markup from a string.

const relative = new Intl.RelativeTimeFormat("en");
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });

/** @param {Date} then @returns {string} */
function ago(then) {
  const minutes = Math.floor((Date.now() - then.getTime()) / 60000);
  if (minutes < 1) return "just now";
  if (minutes < 120) return relative.format(-minutes, "minute");
  if (minutes < 2880) return relative.format(-Math.floor(minutes / 60), "hour");
  return relative.format(-Math.floor(minutes / 1440), "day");
}

function showTimes() {
  for (const time of document.querySelectorAll("time")) {
    const then = new Date(time.dateTime);
    const today = then.toDateString() === new Date().toDateString();
    const text = time.className === "ago" ? ago(then) : (today ? clock : calendar).format(then);
    time.title = time.dateTime;
    if (time.textContent !== text) time.textContent = text;
  }
}

/**
 * Each live part as the server last sent it. Only a part that differs is replaced, so what is being typed
 * stays. The form that approves holds the plan's digest, so a new plan does empty it.
 * @type {Map<string, string>}
 */
const served = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.outerHTML]));

/** @param {Element} old @param {Element} fresh */
function replace(old, fresh) {
  const controls = "a, button, summary, input:not([type=hidden])";
  /** @param {Element} control */
  const identity = (control) => `${control.tagName} ${control.getAttribute("href") ?? control.id + control.textContent}`;
  const focused = document.activeElement && old.contains(document.activeElement) ? identity(document.activeElement) : "";
  for (const details of fresh.querySelectorAll("details")) {
    const before = document.getElementById(details.id);
    if (before instanceof HTMLDetailsElement) details.open = before.open;
  }
  old.replaceWith(fresh);
  const again = [...fresh.querySelectorAll(controls)].find((control) => identity(control) === focused);
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
}

/** @param {Document} page */
function adopt(page) {
  document.title = page.title;
  document.body.dataset.version = page.body.dataset.version;
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const old = document.getElementById(fresh.id);
    if (old && served.get(fresh.id) !== fresh.outerHTML) {
      served.set(fresh.id, fresh.outerHTML);
      replace(old, fresh);
    }
  }
}

/**
 * Unlike fetch, this gives a parsed and inert document, which the content policy allows.
 * @returns {Promise<XMLHttpRequest>}
 */
function ask() {
  const request = new XMLHttpRequest();
  request.open("GET", location.href);
  request.responseType = "document";
  request.timeout = 20000;
  if (document.body.dataset.version) request.setRequestHeader("If-None-Match", document.body.dataset.version);
  request.send();
  return new Promise((resolve) => request.addEventListener("loadend", () => resolve(request)));
}

/** @type {Record<number, string>} */
const troubles = {
  200: "",
  304: "",
  401: "You are signed out, so this page is no longer current. Reload it to sign in.",
  403: "You may no longer read this, so the page is not current.",
  404: "This Investigation has been deleted.",
};

/** @param {number} pause in milliseconds */
async function follow(pause) {
  const notice = /** @type {HTMLElement} */ (document.getElementById("stale"));
  for (let took = 0; ; ) {
    // A server that is slow to answer is asked less often.
    await new Promise((resolve) => setTimeout(resolve, Math.min(30000, Math.max(pause, 5 * took))));
    if (document.hidden) continue;
    const began = performance.now();
    const answer = await ask();
    took = performance.now() - began;
    if (answer.status === 200 && answer.responseXML) adopt(answer.responseXML);
    const trouble = troubles[answer.status] ?? "The gateway does not answer, so this page may be out of date. Still trying.";
    if (notice.textContent !== trouble) notice.textContent = trouble;
    showTimes();
  }
}

showTimes();
const seconds = Number(document.body.dataset.refresh);
if (seconds > 0) follow(1000 * seconds);
