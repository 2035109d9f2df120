import ast
import importlib
import subprocess
import sys
import time
from pathlib import Path
from types import ModuleType

import pytest

from tasks.runtime import code

PROJECT = {
    "shop/__init__.py": "",
    "shop/task.py": "def run():\n    if True:\n        from shop.model import net\n",
    "shop/model/__init__.py": "",
    "shop/model/net.py": "from . import layers\nimport shop.task\n",
    "shop/model/layers.py": "WIDTH = 1\n",
    "shop/model/page.html": "<p>",
    "shop/model/weights/net.json": "{}",
    "shop/model/unused.py": "",
    "shop/unrelated.py": "import shop.task\n",
}


def digest(module):
    return code.code_of.__wrapped__(module).digest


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
    before = digest("shop.task")
    with (project / edited).open("a") as file:
        file.write("EDITED = True\n")
    unrelated = edited in ("shop/unrelated.py", "shop/model/unused.py")
    assert (digest("shop.task") == before) == unrelated


def install(project, library, monkeypatch):
    newer = project / f"{library}-99.0.dist-info"
    newer.mkdir()
    (newer / "METADATA").write_text(f"Name: {library}\nVersion: 99.0\n")
    monkeypatch.setattr(code, "_library_version", code._library_version.__wrapped__)
    importlib.invalidate_caches()


def test_the_hash_covers_library_version(project, monkeypatch):
    before = digest("shop.task")
    install(project, "torch", monkeypatch)
    assert digest("shop.task") != before


def test_a_chart_library_counts_only_for_the_stages_that_draw(project, monkeypatch):
    (project / "shop/unrelated.py").write_text("def draw():\n    import matplotlib.figure\n")
    monkeypatch.setitem(sys.modules, "shop.unrelated", importlib.import_module("shop.unrelated"))
    before = [digest(module) for module in ("shop.task", "shop.unrelated")]
    install(project, "matplotlib", monkeypatch)
    assert digest("shop.task") == before[0]
    assert digest("shop.unrelated") != before[1]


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


SCRIPT = """
import sys
from pathlib import Path
import helper
from tasks.runtime.code import code_version

def stage():
    return helper.WIDTH

if sys.argv[1:]:
    Path("helper.py").write_text(sys.argv[1])
print(code_version(stage))
"""


def test_code_edited_after_its_import_shares_no_version_with_a_fresh_process(tmp_path):
    def version(*edit):
        # A process's start is known only to the second.
        time.sleep(1.1)
        line = [sys.executable, "script.py", *edit]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, check=True).stdout

    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "helper.py").write_text("WIDTH = 1")
    old, mixed, new, again = version(), version("WIDTH = 22"), version(), version()
    assert len({old, mixed, new}) == 3
    assert again == new


def test_a_function_typed_into_a_notebook_is_known_by_its_body(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", ModuleType("__main__"))
    versions = []
    for body in ("1", "2", "1"):
        cell = {"__name__": "__main__"}
        exec(f"def stage(): return {body}", cell)
        code.code_of.cache_clear()
        versions.append(code.code_version(cell["stage"]))
    assert versions[0] == versions[2] != versions[1]
