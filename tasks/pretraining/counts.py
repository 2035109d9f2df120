"""The stage that pretrains the count head."""

from pathlib import Path

from models.counts.settings import WEIGHTS
from storage.corpus import Dataset
from tasks.runtime.result import Result
from tasks.runtime.stage import stage


@stage(name="pretrain counts", resumable=True)
def pretrain_counts(out: Path, datasets: list[Result], seed: int, epochs: int, device: str) -> None:
    """Train the count head on the data sets, and write its weights."""
    from models.counts.corpus import Corpus
    from models.counts.pretraining import pretrain
    from tasks.supervision import supervised

    corpus = Corpus.of([Dataset.load(result.folder) for result in datasets])
    with supervised(out, "Pretraining the count head", epochs, device) as options:
        pretrain(corpus, epochs, seed, options).save(out, WEIGHTS)
