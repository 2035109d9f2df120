import asyncio
import sqlite3
import threading
from contextlib import nullcontext

import pytest
from sqlalchemy import create_engine
from sqlalchemy.exc import OperationalError

from flows.server.busy import waiting_for_the_database


@pytest.mark.parametrize(
    ("path", "outcome"),
    [("/api/deployments/1/create_flow_run", nullcontext()), ("/", pytest.raises(OperationalError))],
)
def test_submit_waits_for_another_writer_where_a_reader_would_fail(path, outcome, tmp_path):
    other = sqlite3.connect(tmp_path / "db", isolation_level=None, check_same_thread=False)
    other.executescript("PRAGMA journal_mode = WAL; CREATE TABLE run (id); BEGIN IMMEDIATE")
    finishing = threading.Timer(0.3, other.execute, ["COMMIT"])

    async def read_then_write(*_):
        engine = create_engine(f"sqlite:///{tmp_path}/db", connect_args={"timeout": 60})
        with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            if path != "/":
                finishing.start()
            for statement in ("BEGIN DEFERRED", "SELECT * FROM run", "INSERT INTO run VALUES (1)"):
                connection.exec_driver_sql(statement)
            connection.exec_driver_sql("COMMIT")

    with outcome:
        asyncio.run(waiting_for_the_database(read_then_write)({"path": path}, None, None))
    assert other.execute("SELECT count(*) FROM run").fetchone() == (int(path != "/"),)
