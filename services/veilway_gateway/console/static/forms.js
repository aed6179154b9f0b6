// Dialogs, and forms that are sent without leaving the page, so that a refusal loses nothing typed.

const POLL_MILLISECONDS = 1000;

const address = () => location.pathname + location.search;
let shownAddress = address();

async function fetchPage(url, options) {
  const response = await fetch(url, options);
  return { response, page: new DOMParser().parseFromString(await response.text(), "text/html") };
}

function show(page) {
  shownAddress = address();
  document.title = page.title;
  document.body.replaceWith(document.adoptNode(page.body));
  scrollTo(0, 0);
  (document.querySelector("#notice") ?? document.querySelector("h1")).focus({ preventScroll: true });
}

function refuse(form, reason) {
  const note = Object.assign(document.createElement("p"), { textContent: reason });
  note.className = "note bad";
  note.setAttribute("role", "alert");
  form.append(note);
  if (form.closest("dialog")?.open === false) form.closest("dialog").showModal();
  note.scrollIntoView({ block: "nearest" });
}

async function send(form) {
  const fields = new FormData(form);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  const { response, page } = await fetchPage(form.action, { method: "POST", body });
  if (!response.ok && !response.redirected) {
    // With no problem in it, the answer is a proxy's.
    return refuse(form, page.querySelector("#problem")?.textContent ?? `HTTP status ${response.status}`);
  }
  if (response.redirected && response.url !== location.href) history.pushState(null, "", response.url);
  show(page);
}

addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post" || "downloads" in form.dataset) return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy")) return;
  form.setAttribute("aria-busy", "true");
  form.querySelector("[role=alert]")?.remove();
  try {
    await send(form);
  } catch {
    refuse(form, "No answer came. Check the connection, and that any files are unchanged and within the limit.");
  } finally {
    form.removeAttribute("aria-busy");
  }
});

addEventListener("click", ({ target }) => {
  if (target.matches("[aria-haspopup=dialog]")) target.nextElementSibling.showModal();
  if (target.matches("form:not([aria-busy]) [data-closes]")) target.closest("dialog").close();
});

// What has been sent cannot be called back, so its dialog must not seem to cancel it.
addEventListener("cancel", (event) => event.target.querySelector("[aria-busy]") && event.preventDefault(), true);

// Going back must not show a page that was only swapped in, such as one with a new key.
addEventListener("popstate", () => address() === shownAddress || location.reload());
addEventListener("pageshow", (event) => event.persisted && location.reload());

/** Stands for work under way, and loads the page again until that is done. */
class UntilDone extends HTMLElement {
  connectedCallback() {
    this.timer = setTimeout(() => this.poll(), POLL_MILLISECONDS);
  }

  disconnectedCallback() {
    clearTimeout(this.timer);
  }

  async poll() {
    const { response, page } = await fetchPage(location.href).catch(() => ({}));
    if (!this.isConnected) return;
    if (!response || response.status >= 500) return this.connectedCallback();
    const next = page.querySelector("until-done");
    if (next) this.replaceWith(next);
    else show(page);
  }
}

customElements.define("until-done", UntilDone);
