// One repository's charts, over the page. The address names it, so that a link can open it.
// An open dialog is one entry of the browser's history, and a closed one leaves none behind.

const NO_CHARTS = "This report has no room for its charts. Run the command with --repo for them.";

const namedInAddress = () => new URLSearchParams(location.hash.slice(1)).get("repo");

function showOnRequest(rows, contentOf) {
  const dialog = byId("dialog");
  const byName = new Map(rows.map((row) => [plainName(row.repo), row]));

  function follow() {
    const name = namedInAddress();
    for (const node of dialog.querySelectorAll(".js-plotly-plot")) Plotly.purge(node);
    byId("dialog-body").replaceChildren();
    if (!name) return dialog.close();
    const row = byName.get(plainName(name));
    byId("dialog-title").textContent = row?.repo ?? name;
    byId("dialog-body").append(...present([row ? contentOf(row) : notHere(name)]));
    byId("copy").textContent = "Copy link";
    linkToSource(row);
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
    drawCharts(dialog);
  }

  addEventListener("click", (event) => {
    const link = event.target.closest("a.repo");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (dialog.open) history.replaceState(history.state, "", link.href);
    else history.pushState({ overPage: true }, "", link.href);
    follow();
  });
  addEventListener("popstate", follow);
  byId("close").addEventListener("click", () => dialog.close());
  byId("copy").addEventListener("click", copyLink);
  dialog.addEventListener("close", () => {
    if (dialog.open || !namedInAddress()) return;
    if (history.state?.overPage) history.back();
    else history.replaceState(null, "", location.href.split("#")[0]);
  });
  follow();
}

const notHere = (name) =>
  element("p", {}, `This report has no repository called ${name}. Close this to search it.`);

function linkToSource(row) {
  const link = byId("source");
  if (!link) return;
  // Repositories of other hosts have the host's name, with its dots, in place of an owner.
  const onGitHub = /^[\w-]+\/[\w.-]+$/.test(row?.repo) && `https://github.com/${row.repo}`;
  const address = row?.url?.startsWith("https://") ? row.url : onGitHub;
  link.hidden = !address;
  if (!address) return;
  link.href = address;
  link.textContent = `Open on ${link.hostname === "github.com" ? "GitHub" : link.hostname}`;
}

async function copyLink() {
  try {
    await navigator.clipboard.writeText(location.href);
    byId("copy").textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from pages that come over plain HTTP.
    prompt("Copy this link:", location.href);
  }
}
