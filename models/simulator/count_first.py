"""The default simulator. It draws how many events a path has, and an LSTM then places them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import polars as pl

from models.counts.settings import CountSettings
from models.history.history import History
from models.pretrained.weights import scored_windows
from models.repos.settings import GraphSettings
from models.simulator.interface import NeuralSimulator
from models.simulator.paths import Paths
from models.simulator.settings import TrainingSettings
from models.users.settings import GroupSettings

if TYPE_CHECKING:
    from models.simulator.events.sequences import Sequences


class CountFirst(NeuralSimulator, CountSettings):
    """GitEvolve's default model: a count head for how many events, and an LSTM for when and who."""

    name: str = "count-first"
    groups: GroupSettings = GroupSettings()
    graph: GraphSettings = GraphSettings()
    training: TrainingSettings = TrainingSettings()

    def input_settings(self) -> tuple[GroupSettings, GraphSettings]:
        """Return the settings for the user groups and the embeddings."""
        return self.groups, self.graph

    def caveats(self, losses: pl.DataFrame, days: int) -> list[str]:
        """Say how much of what was scored the pretrained count head had been trained on."""
        if self.count_head == "scratch":
            return []
        return self.count_weights().load().overlap(scored_windows(losses, days)).notes()

    def learned_types(self) -> dict[str, type]:
        """Add the count head and the event network to what is saved."""
        from models.counts.network import CountNetwork
        from models.simulator.events.network import EventNetwork

        return super().learned_types() | {"counts": CountNetwork, "events": EventNetwork}

    def _sequences(self, history: History) -> "Sequences":
        from models.simulator.events.sequences import Sequences

        return Sequences.of(history, self.learned("groups"), self.learned("embeddings"))

    def _fit_networks(self, history: History) -> dict[str, Any]:
        from models.counts.adaptation import fit_counts
        from models.simulator.events.training import fit_events
        from models.training import TrainerOptions

        options = TrainerOptions(device=self.training.device)
        counts = fit_counts(history, self.count_head, self.count_weights(), self.seed, options)
        events, _ = fit_events(history, self._sequences(history), self.training, self.seed)
        return {"counts": counts, "events": events}

    def draw(self, history: History, days: int, paths: int, seed: int) -> Iterator[Paths]:
        """Yield paths shard by shard: first how many events there are, then the events."""
        from models.seeding import one_thread
        from models.simulator.forecast import plan_shards, sample_shard

        counts, events = self.learned("counts"), self.learned("events")
        for shard in plan_shards(history, self._sequences(history), days, paths):
            with one_thread():
                parts = list(sample_shard(counts, events, shard, paths, seed))
            yield from parts
