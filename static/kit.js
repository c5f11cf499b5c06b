// Behaviour that every page shares. All of it listens on the document, so it survives htmx swaps.
const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
const announce = (text) => (document.getElementById("announcer").textContent = text);

on("click", "[data-theme-toggle]", () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
});

on("click", "[data-copy]", async (button) => {
  const source = document.querySelector(button.dataset.copy);
  // Browsers offer no clipboard over plain HTTP to another machine.
  if (!navigator.clipboard) return getSelection().selectAllChildren(source);
  await navigator.clipboard.writeText(source.textContent.trim());
  const label = [...button.childNodes];
  button.replaceChildren("Copied");
  announce("Copied");
  setTimeout(() => button.replaceChildren(...label), 1200);
});

on("click", "[data-dialog]", (button) => document.querySelector(button.dataset.dialog).showModal());
on("click", "[data-close]", (button) => button.closest("dialog").close());

on("change", "[data-check-all]", (box) => {
  for (const each of document.querySelectorAll(box.dataset.checkAll)) each.checked = box.checked;
});

on("submit", "form", (form, event) => {
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  // A second press, before the answer has arrived, must not do it again.
  if (form.ariaBusy) event.preventDefault();
  else if ("once" in form.dataset && !event.defaultPrevented) form.ariaBusy = "true";
});

// Or a reload would send the form again, and make a second secret.
if (document.querySelector("[data-shown-once]")) history.replaceState(null, "", location.href);

addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

on("keydown", "dialog form, form[data-ctrl-enter]", (form, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

document.querySelector("form[data-autofocus] :is(input:not([type=hidden]), textarea, select)")?.focus();

// Scroll bars are often hidden, and nobody should judge a text without knowing that it goes on.
for (const box of document.querySelectorAll(".long, .statement")) {
  if (box.scrollHeight > box.clientHeight) {
    box.tabIndex = 0;
    box.classList.add("overflowing");
  }
}

const current = document.querySelector(".sidebar [aria-current]");
if (current && current.offsetTop + current.offsetHeight > innerHeight) current.closest(".sidebar").scrollTop = current.offsetTop;

function showSidebar(isOpen) {
  document.querySelector(".sidebar")?.classList.toggle("open", isOpen);
  document.querySelector(".sidebar-toggle")?.setAttribute("aria-expanded", isOpen);
  if (isOpen) document.querySelector(".sidebar a").focus();
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(except)) menu.open = false;
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  if (!target.closest(".sidebar")) showSidebar(Boolean(target.closest(".sidebar-toggle")));
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  closeMenus(null);
  showSidebar(false);
});

// Shortcuts: a key presses or focuses the element whose data-hotkey it is; j, k and x work a table's rows.
const TYPING = "textarea, select, input:not([type=checkbox], [type=radio])";

function moveThroughRows(step) {
  const rows = [...document.querySelectorAll("main tbody tr:has(a)")];
  const at = rows.findIndex((row) => row.contains(document.activeElement));
  rows[Math.max(0, Math.min(rows.length - 1, at + step))]?.querySelector("a").focus();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches(TYPING)) return event.key === "Escape" && event.target.blur();
  if (localStorage.shortcuts === "off") return;
  const element = document.querySelector(`[data-hotkey="${CSS.escape(event.key)}"]`);
  if (element) {
    event.preventDefault();
    // A key that is held down must not decide one case after another.
    if (!event.repeat) element.matches(TYPING) ? element.focus() : element.click();
  } else if (event.key === "j" || event.key === "k") {
    moveThroughRows(event.key === "j" ? 1 : -1);
  } else if (event.key === "x") {
    event.target.closest("tbody tr")?.querySelector("[type=checkbox]")?.click();
  }
});

on("click", "[data-dialog='#shortcuts']", () => {
  const entries = [...document.querySelectorAll("main [data-hotkey]")].flatMap((element) => {
    const [term, key, meaning] = ["dt", "kbd", "dd"].map((tag) => document.createElement(tag));
    const label = element.labels?.[0] ?? element;
    const words = [...label.childNodes].filter((node) => node.nodeName !== "KBD").map((node) => node.textContent);
    key.textContent = element.dataset.hotkey;
    meaning.textContent = element.ariaLabel ?? words.join("");
    term.append(key);
    return [term, meaning];
  });
  document.getElementById("page-shortcuts").replaceChildren(...entries);
  document.getElementById("row-shortcuts").hidden = !document.querySelector("main tbody tr a");
  document.getElementById("shortcuts-on").checked = localStorage.shortcuts !== "off";
});
on("change", "#shortcuts-on", (box) => (localStorage.shortcuts = box.checked ? "on" : "off"));

function showFailure(text) {
  const notice = document.getElementById("failure");
  notice.textContent = text;
  notice.hidden = !text;
}
// A session that has ended answers with the sign-in page, which must not be swapped into this one.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (!new URL(event.detail.xhr.responseURL).pathname.startsWith("/accounts/")) return;
  event.preventDefault();
  location.reload();
});

document.addEventListener("htmx:beforeRequest", () => showFailure(""));
document.addEventListener("htmx:sendError", () => showFailure("The server cannot be reached. Try again."));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const page = new DOMParser().parseFromString(xhr.responseText, "text/html");
  showFailure(page.getElementById("refusal")?.textContent ?? `The request failed (${xhr.status}).`);
});
document.addEventListener("htmx:afterSettle", ({ target }) => {
  target.querySelector?.("[data-focus]")?.focus();
  const news = target.querySelector?.("[data-announce]");
  if (news) announce(news.textContent);
});
