// The claim is renewed only while someone is at the page, so a forgotten tab lets its case go.
const RENEW_MS = 30_000;
const IDLE_MS = 300_000;
let lastActive = Date.now();
for (const type of ["keydown", "pointermove", "scroll"]) addEventListener(type, () => (lastActive = Date.now()));
const claim = document.querySelector("[data-heartbeat]");
setInterval(() => {
  if (claim && !document.hidden && Date.now() - lastActive < IDLE_MS) claim.dispatchEvent(new Event("heartbeat"));
}, RENEW_MS);

// Scroll bars are often hidden, and nobody should approve a text without knowing that it goes on.
for (const box of document.querySelectorAll(".long")) {
  if (box.scrollHeight > box.clientHeight) {
    box.tabIndex = 0;
    box.classList.add("overflowing");
  }
}

document.querySelector("dialog[data-reopen]")?.showModal();

let isDeciding = false;
addEventListener("pageshow", () => (isDeciding = false));
document.getElementById("decide")?.addEventListener("submit", (event) => {
  const approvesFlood = event.target.elements.flood_through?.checked && event.submitter.value.startsWith("approve");
  const question = "Approve this and every near-identical write, including any that are not shown here?";
  // A second key press, before the next case has arrived, must not decide this one again.
  if (isDeciding || (approvesFlood && !confirm(question))) event.preventDefault();
  else isDeciding = true;
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.closest("dialog form")?.requestSubmit();
  // Enter on a checkbox or date would press the form's first button, which is a decision.
  if (event.key === "Enter" && event.target.matches("input") && event.target.form?.id === "decide") event.preventDefault();
  const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey && localStorage.shortcuts !== "off";
  if (event.key === "x" && isPlain) event.target.closest("tbody tr")?.querySelector("[name=ids]")?.click();
});
