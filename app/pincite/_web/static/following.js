// Keeps the screen of a run up to date until it ends. Only a region that has changed is replaced, so that a screen
// reader hears each step once, and the focus stays where it is.

const PAUSE = 1500;
const following = document.querySelector("#following");
const trouble = document.querySelector("#trouble");

async function refresh() {
  const reply = await fetch(location.href);
  if (!reply.ok || reply.redirected) throw new Error(reply.statusText);
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const region of document.querySelectorAll("[data-live]")) {
    const now = fresh.getElementById(region.id);
    if (now.dataset.live === region.dataset.live) continue;
    const hadFocus = region.contains(document.activeElement);
    region.dataset.live = now.dataset.live;
    region.replaceChildren(...now.childNodes);
    if (hadFocus) document.querySelector("#standing").focus();
  }
}

async function follow() {
  following.parentElement.hidden = false;
  while (following.isConnected) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
    if (!following.checked || document.hidden) continue;
    const said = await refresh().then(
      () => "",
      () => "This may be out of date. Press Refresh to see why.",
    );
    if (trouble.textContent !== said) trouble.textContent = said;
  }
}

if (following) follow();
