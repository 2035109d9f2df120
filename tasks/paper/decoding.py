"""The stages that give each repository the one path of a row of the paper's Table 2."""

from datetime import datetime
from pathlib import Path

from models.history.tokens import tokenize
from models.history.vocabulary import DAY_SECONDS
from models.paper.baselines import untrained_path
from tasks.paper.inputs import Inputs
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_object, load_paths, load_profiles, save_paths


@stage(name="decode {inputs.origin:%Y-%m-%d} {name}")
def decode_path(
    out: Path, name: str, inputs: Inputs, trained: Result, days: int, most: int
) -> None:
    from models.paper.decoding import decode

    history, model = inputs.history(), load_object(trained / "model.pt")
    windows = inputs.windows(history, model.network.variant, model.window, model.trained_before)
    save_paths(decode(model.network, windows, history.origin + days * DAY_SECONDS, most), out)


@stage(name="decode {inputs.origin:%Y-%m-%d} {name}")
def decode_untrained(out: Path, name: str, inputs: Inputs, days: int, most: int, seed: int) -> None:
    history, users = inputs.history(), inputs.users()
    tokens = tokenize(history, users.of_events(history, load_profiles(inputs.selected)))
    end = history.origin + days * DAY_SECONDS
    save_paths([untrained_path(name, history, tokens, len(users.activity), end, most, seed)], out)


@stage(name="repeat {origin:%Y-%m-%d} paper")
def repeat_path(out: Path, decoded: Result, origin: datetime, paths: int) -> None:
    from models.paper.decoding import repeated

    save_paths((copies for part in load_paths([decoded]) for copies in repeated(part, paths)), out)
