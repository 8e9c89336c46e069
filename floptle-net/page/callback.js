// Hands the sign-in provider's answer to the game that opened this window, which then closes it.
//
// Any game on an allowed origin can open this window, and a provider that knows the player answers
// without a word. So the code goes nowhere until the player has confirmed which game is asking.

/** A click this soon after the window comes to the front was aimed at something else. */
const GUARD_MS = 600;

const answer = location.search;
// The answer holds a code, which should not stay in the history.
history.replaceState(null, "", location.pathname);

/** @param {string} selector */
const element = (selector) => /** @type {HTMLButtonElement} */ (document.querySelector(selector));
// A style sheet would be a third file, and a strict policy forbids one in the page.
document.body.style.cssText = "font: 1.1rem system-ui; margin: 3rem; text-align: center";
for (const button of document.querySelectorAll("button")) button.style.cssText = "font: inherit; padding: 0.5em 1.5em";

/** @param {string} query */
function hand(query) {
  const listed = document.documentElement.dataset.origins?.split(" ") ?? [];
  // Never to "*", or any site could open this window and sign the player in as the game.
  for (const origin of new Set([location.origin, ...listed.filter(Boolean)])) window.opener?.postMessage(query, origin);
  element("main").hidden = true;
  element("#status").textContent =
    "Going back to the game. If this window stays open, the game's address is not among those that this page allows.";
}

/** @param {string} error */
function refuse(error) {
  hand(`?${new URLSearchParams({ error, state: new URLSearchParams(answer).get("state") ?? "" })}`);
}

function ask() {
  let timer = 0;
  const guard = () => {
    element("#confirm").disabled = true;
    clearTimeout(timer);
    timer = setTimeout(() => (element("#confirm").disabled = false), GUARD_MS);
  };
  guard();
  addEventListener("focus", guard);
  document.addEventListener("visibilitychange", guard);
  element("#confirm").addEventListener("click", () => hand(answer));
  element("#cancel").addEventListener("click", () => refuse("access_denied"));
  element("#status").textContent = "";
  element("main").hidden = false;
}

const refusal = new URLSearchParams(answer).get("error");
// In a frame, the page around could cover the question.
if (!window.opener || window.top !== window) {
  element("#status").textContent = "This window has lost touch with the game. Close it, and sign in again.";
} else if (refusal === null) ask();
else refuse(refusal);
