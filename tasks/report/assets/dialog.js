// One repository's charts, over the page. The address names it, so Back closes it and links work.

function showOnRequest(rows, contentOf) {
  const dialog = byId("dialog");
  const byName = new Map(rows.map((row) => [row.repo, row]));

  function follow() {
    const row = byName.get(new URLSearchParams(location.hash.slice(1)).get("repo"));
    for (const node of dialog.querySelectorAll(".js-plotly-plot")) Plotly.purge(node);
    byId("dialog-body").replaceChildren(...present([row && contentOf(row)]));
    if (!row) return dialog.close();
    byId("dialog-title").textContent = row.repo;
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
    drawCharts(dialog);
  }

  addEventListener("hashchange", follow);
  byId("close").addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => {
    // An empty fragment would scroll to the top.
    if (!dialog.open && location.hash.startsWith("#repo=")) location.hash = "closed";
  });
  follow();
}

const NO_CHARTS = "This report has no room for its charts. Run the command with --repo for them.";
