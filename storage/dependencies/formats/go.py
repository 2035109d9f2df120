"""Reads go.mod, and finds the repository in a module's path."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from storage.dependencies.addresses import repository_at
from storage.dependencies.dependency import Dependency
from storage.dependencies.text import read_text
from storage.git.remote import Remote

# Module paths that stand for a GitHub repository by a fixed rule.
_VANITY_PATHS = {
    r"golang\.org/x/([^/]+)": r"golang/\1",
    r"gopkg\.in/([^/.]+)\.v\d+": r"go-\1/\1",
    r"gopkg\.in/([^/]+/[^/]+)\.v\d+": r"\1",
    r"k8s\.io/([^/]+)": r"kubernetes/\1",
    r"sigs\.k8s\.io/([^/]+)": r"kubernetes-sigs/\1",
}
_DIRECTIVES = {"module", "go", "toolchain", "godebug", "require", "replace", "exclude", "retract"}
_DIRECTIVES |= {"tool", "ignore"}


def module_repository(module: str) -> Remote | None:
    """Return the repository of a Go module, where its path alone tells."""
    for pattern, name in _VANITY_PATHS.items():
        if match := re.match(pattern, module):
            return repository_at(f"github:{match.expand(name)}")
    root = re.sub(r"(?<=\.git)/.*|/v\d+$", "", module)
    if re.fullmatch(r"gitlab\.com(/[^/]+){3,}", root) and not root.endswith(".git"):
        return None  # the last part may be a project in a subgroup, or a folder in a project
    return repository_at(f"https://{root}") or repository_at(f"https://{module}")


def read_go_mod(path: Path) -> list[Dependency]:
    """Return the required modules, each as its `replace` directive has it, if there is one."""
    required, replaced = [], {}
    for number, directive, words, comment in _statements(read_text(path)):
        if directive == "require" and len(words) == 2:
            direct = not re.match(r"\s*indirect\b", comment)
            required.append(Dependency("golang", words[0], words[1], direct))
        elif directive == "replace" and "=>" in words[1:-1]:
            arrow = words.index("=>")
            replaced[tuple(words[:arrow])] = words[arrow + 1 :]
        elif directive in ("require", "replace") or directive not in _DIRECTIVES:
            raise ValueError(f"line {number} is not a whole directive")
    return [
        _replaced(each, replaced.get((each.name, str(each.version))) or replaced.get((each.name,)))
        for each in required
    ]


def _replaced(dependency: Dependency, target: list[str] | None) -> Dependency:
    if target and len(target) == 1:  # only a folder has no version
        return replace(dependency, local=True)
    if target:
        dependency = replace(dependency, name=target[0], version=target[1])
    return replace(dependency, repository=module_repository(dependency.name))


def _statements(text: str) -> Iterator[tuple[int, str, list[str], str]]:
    """Yield the line number, directive, words and comment of each statement, in a block or not."""
    block = None
    for number, line in enumerate(text.split("\n"), start=1):
        code, _, comment = line.partition("//")
        words = [word.strip('"`') for word in re.findall(r'"[^"]*"|[()]|[^\s()]+', code)]
        if words[-1:] == [")"]:
            block = None
        elif words[1:] == ["("]:
            block = words[0]
        elif words:
            directive, *arguments = [block, *words] if block else words
            yield number, directive, arguments, comment
    if block:
        raise ValueError(f"its last {block} block is not closed")
