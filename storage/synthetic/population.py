"""Repositories, their day-to-day pace, and the people who act on them."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from storage.synthetic.catalogue import TOPICS
from storage.synthetic.episodes import Role

BOTS = 3  # they take the user ids from 1
TEAM = 12
WEEKDAYS = np.array([1.15, 1.25, 1.25, 1.2, 1.05, 0.55, 0.55], np.float32)


@dataclass(frozen=True)
class Population:
    """The made-up repositories. Arrays have an entry for each; its id is its index plus one."""

    size: np.ndarray
    audience: np.ndarray
    owner: np.ndarray
    born: np.ndarray  # a day number, negative for one that was there at the start
    noon: np.ndarray  # the team's busiest hour, UTC
    visitors: int

    @classmethod
    def draw(cls, repos: int, days: int, events: float, random: Generator) -> "Population":
        """Draw the repositories for about this many events."""
        # Quantiles rather than draws give even a small population its heavy tail, and no more.
        rank = (random.permutation(repos) + 0.5) / repos
        size = np.exp(1.6 * ndtri(rank))
        owner = (max(repos // 3, 1) * random.random(repos) ** 2.5).astype(np.int64)
        is_new = (random.random(repos) < 0.2) & (rank < 0.9)
        topic = np.arange(1, repos + 1) % len(TOPICS)
        return cls(
            size=size / size.mean(),
            audience=np.array([each.audience for each in TOPICS])[topic],
            owner=owner,
            born=np.where(is_new, random.integers(0, days, repos), -1),
            noon=np.array([13, 19, 14, 6])[owner % 4],
            visitors=int(events) + 100,
        )

    def pace(self, start: date, days: int, random: Generator) -> tuple[np.ndarray, np.ndarray]:
        """Return the relative daily rates of the team and of outsiders, each [days, repos]."""
        repos = len(self.size)
        team, outside = np.empty((2, days, repos), np.float32)
        falls_asleep, wakes = 0.012 / (1 + 4 * self.size**2), 0.015
        awake = random.random(repos) < wakes / (wakes + falls_asleep)
        drift, burst = random.normal(0, 0.4, repos), np.zeros(repos)
        for day in range(days):
            chance = random.random(repos)
            awake = np.where(awake, chance > falls_asleep, chance < wakes) | (self.born == day)
            drift = 0.97 * drift + random.normal(0, 0.1, repos)
            burst *= 0.6
            noticed = np.flatnonzero(random.random(repos) < 0.004)
            burst[noticed] += random.lognormal(2.2, 0.7, len(noticed))
            usual = self.size * np.exp(drift) * (day > self.born)
            weekday = WEEKDAYS[(start.weekday() + day) % 7]
            team[day] = usual * awake * weekday
            interest = np.where(awake, 1, 0.1) + burst
            outside[day] = usual * self.audience * interest * weekday**0.6
        return team, outside

    def founders(self, repo: np.ndarray) -> np.ndarray:
        """Return the user id of each repository's founder."""
        return 1 + BOTS + self.owner[repo] * TEAM

    def actors(self, role: Role, repo: np.ndarray, random: Generator) -> np.ndarray:
        """Draw the id of a user in this role for each entry of `repo`."""
        if role == "bot":
            return 1 + self.owner[repo] % BOTS
        if role == "member":
            seat = random.geometric(1 / (1.2 + np.log1p(self.size[repo]))) - 1
            return self.founders(repo) + seat % TEAM
        # Most visitors come once. Regulars are Zipf-distributed, and each keeps to one topic.
        regulars = max(self.visitors // (20 * len(TOPICS)), 2)
        regular = (regulars ** random.random(len(repo))).astype(np.int64) - 1
        visitor = np.where(
            random.random(len(repo)) < 0.4,
            regular * len(TOPICS) + repo % len(TOPICS),
            random.integers(0, self.visitors, len(repo)),
        )
        return 1 + BOTS + (self.owner.max() + 1) * TEAM + visitor
