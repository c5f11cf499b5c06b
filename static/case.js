// The claim is renewed only while someone is at the page, so a forgotten tab lets its case go.
const RENEW_MS = 30_000;
const IDLE_MS = 300_000;
let lastActive = Date.now();
for (const type of ["keydown", "pointermove", "scroll"]) addEventListener(type, () => (lastActive = Date.now()));
const claim = document.querySelector("[data-heartbeat]");
setInterval(() => {
  if (claim && !document.hidden && Date.now() - lastActive < IDLE_MS) claim.dispatchEvent(new Event("heartbeat"));
}, RENEW_MS);

document.querySelector("dialog[data-reopen]")?.showModal();

const decide = document.getElementById("decide");
decide?.addEventListener("submit", (event) => {
  const approvesFlood = decide.elements.flood_through?.checked && event.submitter.value.startsWith("approve");
  const question = "Approve this and every near-identical write, including any that are not shown here?";
  if (approvesFlood && !confirm(question)) event.preventDefault();
});

// Enter on a checkbox or date would press the form's first button, which is a decision.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input") && event.target.form === decide) event.preventDefault();
});
