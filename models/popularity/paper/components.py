"""The paper's component ids: repositories have the same id if a path of shared users joins them."""

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def components(repos: list[str], users: pl.DataFrame | None = None) -> dict[str, int]:
    """Map each repository to its component's id, given `users` (repo, actor).

    Repositories with no known user are joined by their owner.
    """
    links = pl.DataFrame(schema={"repo": pl.String, "link": pl.String})
    if users is not None:
        people = users.filter(pl.col("repo").is_in(repos), ~pl.col("actor").str.ends_with("[bot]"))
        links = people.select("repo", link="actor").unique()
    owner = pl.col("repo").str.to_lowercase().str.replace("/.*", "/")
    owned = pl.DataFrame({"repo": repos}).join(links, on="repo", how="anti")
    links = pl.concat([links, owned.with_columns(link=owner)])

    rows = links["repo"].cast(pl.Enum(repos)).to_physical().to_numpy().astype(np.int64)
    columns = links["link"].rank("dense").to_numpy().astype(np.int64) + len(repos) - 1
    size = columns.max() + 1
    graph = coo_array((np.ones(len(rows)), (rows, columns)), shape=(size, size))
    _, labels = connected_components(graph, directed=False)
    return dict(zip(repos, labels[: len(repos)].tolist(), strict=True))
