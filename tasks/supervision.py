"""Progress for a training stage, and the checkpoint from which an interrupted one goes on."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytorch_lightning as lightning
import torch

from models.training import TrainerOptions
from storage.atomic import replacing
from storage.errors import InputError
from tasks.runtime.progress import progress, say


@contextmanager
def supervised(
    out: Path, title: str, epochs: int, device: str, file: str = "first.ckpt"
) -> Iterator[TrainerOptions]:
    """Yield trainer options that show progress, and checkpoint in a resumable stage's `out`."""
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("There is no CUDA device here. Set --training.device to auto or cpu.")
    checkpoint = out / "scratch" / file
    if checkpoint.exists():
        say(f"{title}: going on from the last finished epoch.")
    with progress(title, epochs) as advance:

        def end_epoch(trainer: lightning.Trainer, _: lightning.LightningModule) -> None:
            with replacing(checkpoint) as draft:
                trainer.save_checkpoint(draft)
            advance()

        callback = lightning.callbacks.LambdaCallback(
            on_train_start=lambda trainer, _: advance(trainer.current_epoch),
            on_train_epoch_end=end_epoch,
        )
        resume_from = str(checkpoint) if checkpoint.exists() else None
        again = partial(supervised, out, f"{title} on all data", device=device, file="second.ckpt")
        yield TrainerOptions([callback], resume_from, device, again)
