"""What `pretrain` tells its user: what the weights learned from, and how to use them."""

from flows.cli.outcome import Outcome, Table
from flows.pretrain import Pretraining
from models.wording import repositories

COMMANDS = {"counts": "simulate", "popularity": "popularity", "risk": "check"}


def summarise(pretraining: Pretraining) -> Outcome:
    """Say what each model saw, and how the count head did on repositories that it did not see."""
    folder = pretraining.files[0].parent
    notes = [
        f"The {model} weights learned from {repositories(len(card['seen']))}. Use them with "
        f"`gitevolve {COMMANDS[model]} --weights {folder}`."
        for model, card in pretraining.cards.items()
    ]
    rows = [
        {name.replace("_", " "): value for name, value in source.items()}
        for source in pretraining.cards.get("counts", {}).get("sources", [])
    ]
    title = "The count head's sources, and its error on held-out repositories (untrained = 1)"
    return Outcome(notes, [Table(title, rows)] if rows else [], pretraining.files)
