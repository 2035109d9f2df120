from datetime import timedelta

import polars as pl

from models.pretrained.weights import WeightsFiles
from storage.store.store import Store
from tests.storage.store.batches import batch, covers, day, event


def test_weights_from_a_table_and_the_store_serve_evaluate_which_owns_up_to_them(cli, tmp_path):
    events = [event(repo, n) for repo in ("o/stored", "o/secret") for n in range(80)]
    Store(cli.workspace).add(batch("api", "api", events, [covers(0, 80)]))
    days = [day(n).date() for n in range(80)]
    table, secret, out = tmp_path / "stars.csv", tmp_path / "secret.txt", tmp_path / "weights"
    pl.DataFrame({"repo": "o/Tallied", "day": days, "stars": [0, 3, 1, 2] * 20}).write_csv(table)
    secret.write_text("O/Secret\n")

    sources = ("--data", table, "--store", "--leave-out", secret, "--before", days[70])
    assert (
        "learned from 2 repositories" in cli("pretrain", *sources, "--epochs", 1, "--out", out).out
    )
    last = days[70] - timedelta(1)
    assert WeightsFiles.find("counts", out).load().seen.rows() == [
        ("o/stored", days[0], last),
        ("o/tallied", days[0], last),
    ]

    quick = ("--training.epochs", 1, "--training.width", 4, "--paths", 2, "--days", 10)
    said = cli("evaluate", "--weights", out, "--windows", 2, *quick).out
    assert "saw 1 of the 4 scored windows (25%, in 1 repository)" in " ".join(said.split())


def test_a_missing_table_is_named(cli, tmp_path):
    assert "does not exist" in cli("pretrain", "--data", tmp_path / "none.csv", fails=True).err
