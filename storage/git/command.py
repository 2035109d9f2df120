"""Runs git so that it never prompts, never hangs, and runs nothing that a repository names."""

import os
import re
import signal
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

from storage.errors import InputError

SECONDS_OF_SILENCE = 60.0
SECONDS_IN_ALL = 1800
_SECONDS_A_LOOK = 0.2

# git sets these for its hooks, and they would point every command at the user's own repository.
_REPOSITORY_VARIABLES = re.compile(
    r"GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|NAMESPACE|PREFIX|\w*OBJECT_DIRECTOR\w+|\w+_FILE)"
)
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LC_ALL": "C",  # messages are told apart by their English wording
}
_TRANSFER_SETTINGS = (
    "clone.defaultRemoteName=origin",
    "credential.interactive=false",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "protocol.ext.allow=never",
)


class GitFailed(InputError):
    """git ended with an error. `output` is all that it wrote, without any address's credentials."""

    def __init__(self, output: str) -> None:
        self.output = re.sub(r"(?<=://)[^/\s]*@", "", output)
        errors = re.findall(r"^(?:fatal|error|ssh): (.*)", self.output, re.MULTILINE)
        super().__init__((errors[0] if errors else self.output[-200:]).strip().rstrip(".") + ".")


class NoAnswer(GitFailed):
    """The host stopped answering, so git was ended."""


def read(git_dir: Path, *arguments: str, stdin: str = "") -> str:
    """Return the output of a plumbing command in a repository that need not be trusted.

    Every transport is off. Otherwise a missing object would be fetched through whatever program
    the repository's own configuration names.
    """
    command = [f"--git-dir={git_dir}", "--no-pager", "--no-replace-objects", *arguments]
    with _start(command, GIT_ALLOW_PROTOCOL="", GIT_NO_LAZY_FETCH="1") as process:
        try:
            output, errors = process.communicate(stdin.encode(), SECONDS_IN_ALL)
        except subprocess.TimeoutExpired:
            raise GitFailed(f"git did not finish reading {git_dir}") from None
        finally:
            _end(process)
    if process.returncode:
        raise GitFailed(errors.decode(errors="replace"))
    return output.decode(errors="replace")


def transfer(*arguments: str, cancelled: threading.Event) -> None:
    """Run a `clone` or `fetch` that reports its progress, and end it if that stops."""
    settings = [word for setting in _TRANSFER_SETTINGS for word in ("-c", setting)]
    with _start([*settings, *arguments]) as process:
        try:
            errors = _follow(process, cancelled)
        finally:
            _end(process)
    if process.returncode:
        raise GitFailed(errors.decode(errors="replace").replace("\r", "\n"))


def _follow(process: subprocess.Popen[bytes], cancelled: threading.Event) -> bytes:
    started = last_heard = time.monotonic()
    heard = None
    while not cancelled.is_set():
        try:
            return process.communicate(timeout=_SECONDS_A_LOOK)[1]
        except subprocess.TimeoutExpired as so_far:
            if so_far.stderr != heard:
                heard, last_heard = so_far.stderr, time.monotonic()
        if time.monotonic() - last_heard > SECONDS_OF_SILENCE:
            raise NoAnswer(f"The host sent nothing for {SECONDS_OF_SILENCE:.0f} seconds")
        if time.monotonic() - started > SECONDS_IN_ALL:
            raise NoAnswer(f"The transfer did not finish in {SECONDS_IN_ALL // 60} minutes")
    raise NoAnswer("The run was cancelled")


def _start(arguments: list[str], **variables: str) -> subprocess.Popen[bytes]:
    inherited = {k: v for k, v in os.environ.items() if not _REPOSITORY_VARIABLES.fullmatch(k)}
    try:
        # In a session of its own, ssh has no terminal on which to ask anything.
        return subprocess.Popen(
            ["git", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=inherited | _NO_PROMPTS | variables,
            start_new_session=True,
        )
    except FileNotFoundError:
        raise InputError("git is not installed, or is not on the PATH. Install it.") from None


def _end(process: subprocess.Popen[bytes]) -> None:
    """End git and its helpers if they still run. This signal lets git remove its lock files."""
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
