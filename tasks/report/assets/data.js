// Unpacks the page's data. A frame becomes a list of rows.

async function loadData() {
  const text = atob(byId("packed").textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const data = await new Response(stream).json();
  for (const [name, value] of Object.entries(data)) {
    if (value?.$columns) data[name] = rowsOf(value.$columns);
  }
  const portraits = new Map(data.portraits.map((portrait) => [portrait.repo, portrait]));
  return { ...data, portraitOf: (repo) => portraits.get(repo) };
}

function rowsOf(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, at) => {
    const row = {};
    for (const name of names) row[name] = columns[name][at];
    return row;
  });
}

const pluck = (rows, name) => rows.map((row) => row[name]);

const where = (rows, wanted) =>
  rows.filter((row) => Object.entries(wanted).every(([name, value]) => row[name] === value));
