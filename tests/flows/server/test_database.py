import os
import subprocess
import sys

from flows.server import database

MIGRATE = "from flows.server.database import _migrate; _migrate()"
PREPARE = "from flows.server.database import *; prepare(Path.cwd())"


def test_the_dump_gives_the_database_that_prefects_migrations_do(tmp_path):
    url = {"PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{database.NAME}"}
    schemas = []
    for name, script in (("migrated", MIGRATE), ("prepared", PREPARE)):
        (tmp_path / name).mkdir()
        line = [sys.executable, "-c", script]
        subprocess.run(line, cwd=tmp_path / name, env=os.environ | url, check=True)
        # Alembic lists a table's constraints in no fixed order.
        text = database.dump(tmp_path / name / database.NAME)
        schemas.append(sorted(line.strip(", \t") for line in text.splitlines()))
    assert schemas[0] == schemas[1]
