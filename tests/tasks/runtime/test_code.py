import ast
import importlib
import sys
from pathlib import Path

import pytest

from tasks.runtime import code

PROJECT = {
    "shop/__init__.py": "",
    "shop/task.py": "def run():\n    if True:\n        from shop.model import net\n",
    "shop/model/__init__.py": "",
    "shop/model/net.py": "from . import layers\nimport shop.task\n",
    "shop/model/layers.py": "WIDTH = 1\n",
    "shop/model/page.html": "<p>",
    "shop/model/unused.py": "",
    "shop/unrelated.py": "import shop.task\n",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name, text in PROJECT.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("shop.task")
    yield tmp_path
    del sys.modules["shop"], sys.modules["shop.task"]


@pytest.mark.parametrize("edited", PROJECT)
def test_the_hash_follows_exactly_what_the_module_can_import(project, edited):
    before = code.code_on_disk("shop.task")
    with (project / edited).open("a") as file:
        file.write("EDITED = True\n")
    unrelated = edited in ("shop/unrelated.py", "shop/model/unused.py")
    assert (code.code_on_disk("shop.task") == before) == unrelated


def install(project, library, monkeypatch):
    newer = project / f"{library}-99.0.dist-info"
    newer.mkdir()
    (newer / "METADATA").write_text(f"Name: {library}\nVersion: 99.0\n")
    monkeypatch.setattr(code, "_library_versions", code._library_versions.__wrapped__)
    importlib.invalidate_caches()


def test_the_hash_covers_library_versions(project, monkeypatch):
    before = code.code_on_disk("shop.task")
    install(project, "torch", monkeypatch)
    assert code.code_on_disk("shop.task") != before


def test_a_chart_library_counts_only_for_the_stages_that_draw(project, monkeypatch):
    (project / "shop/unrelated.py").write_text("def draw():\n    import plotly.offline\n")
    monkeypatch.setitem(sys.modules, "shop.unrelated", importlib.import_module("shop.unrelated"))
    before = [code.code_on_disk(module) for module in ("shop.task", "shop.unrelated")]
    install(project, "plotly", monkeypatch)
    assert code.code_on_disk("shop.task") == before[0]
    assert code.code_on_disk("shop.unrelated") != before[1]


def test_the_imports_found_in_the_project_are_those_of_its_syntax_tree():
    root = Path(code.__file__).parents[2]
    for path in [*root.glob("tasks/**/*.py"), *root.glob("models/**/*.py")]:
        expected = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                expected |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                expected |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        assert set(code._imports(path.read_bytes(), "tasks")) == expected, path
