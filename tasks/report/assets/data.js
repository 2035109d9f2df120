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
  return data;
}

function rowsOf(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, at) => {
    const row = {};
    for (const name of names) row[name] = columns[name][at];
    return row;
  });
}

// Returns the function that finds a repository's row.
function byRepo(rows = []) {
  const found = new Map(rows.map((row) => [row.repo, row]));
  return (repo) => found.get(repo);
}

const pluck = (rows, name) => rows.map((row) => row[name]);

const where = (rows, wanted) =>
  rows.filter((row) => Object.entries(wanted).every(([name, value]) => row[name] === value));
