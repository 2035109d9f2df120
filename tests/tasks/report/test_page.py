import tomllib
from pathlib import Path

from tasks.report import page
from tasks.runtime import code

PACKAGE = Path(page.__file__).parent


def test_every_template_and_asset_is_in_the_wheel_and_in_the_cache_key():
    files = {path for path in PACKAGE.rglob("*.*") if path.suffix not in (".py", ".pyc")}
    project = tomllib.loads((PACKAGE.parents[1] / "pyproject.toml").read_text())
    patterns = project["tool"]["setuptools"]["package-data"]["tasks.report"]
    assert {path for pattern in patterns for path in PACKAGE.glob(pattern)} == files != set()
    assert files <= set(code.code_of(page.__name__).files)
