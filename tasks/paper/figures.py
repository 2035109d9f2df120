"""Draws the choice of the number of groups, and the equivalents of the paper's Figures 2 to 5."""

from datetime import UTC, datetime

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from models.history.tokens import Triples
from models.history.vocabulary import DAY_SECONDS, HOUR_SECONDS, N_TYPES, TYPES
from models.paper.metrics import POPULAR
from models.paper.truth import Truth

Sequences = dict[str, pl.DataFrame]

COLOURS = {"truth": "#333333", "paper": "#d55e00", "count-first": "#0072b2"}
EARLIER = "#aaaaaa"
EXAMPLE_EVENTS = (6, 12)
TOKENS_SHOWN = 16
DELAYS_SHOWN = 100
BUSIEST = 20
POPULARITY_BINS = {"0": 0, "1": 1, "2": 2, "3-4": 3, "5-8": 5, "9-16": 9, "17-32": 17, "33+": 33}
_TOKENS = [*(name.removesuffix("Event") for name in TYPES), "start", "marker"]


def _figure(rows: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    figure = Figure((9, height), dpi=90, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for plot in axes:
        plot.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _name(plot: Axes, truth: Truth, repo: int, suffix: str = "") -> None:
    plot.set_title(truth.past.repos["repo"][int(repo)] + suffix, parse_math=False, fontsize=11)


def _counts(
    sequences: pl.DataFrame, truth: Truth, types: tuple[int, ...] = (*range(N_TYPES),)
) -> np.ndarray:
    repo = sequences.filter(pl.col("type").is_in(types))["repo"].to_numpy()
    return np.bincount(repo, minlength=len(truth.past))


def example_repo(truth: Truth, seed: int) -> int:
    """Choose at random among the repositories whose true sequence is nearest a readable length."""
    counts = _counts(truth.sequences, truth)
    distance = np.where(counts > 0, np.abs(counts - counts.clip(*EXAMPLE_EVENTS)), np.inf)
    return int(np.random.default_rng(seed).choice(np.flatnonzero(distance == distance.min())))


def elbow(fit: pl.DataFrame) -> Figure:
    """Draw the inertia and the silhouette against the number of groups."""
    figure, axes = _figure(1, 2, 3)
    for plot, column in zip(axes, ("inertia", "silhouette"), strict=True):
        plot.plot(fit["groups"], fit[column], "o-", color=COLOURS["truth"])
        plot.set(xlabel="k-means groups", ylabel=column)
    return figure


def sequence(truth: Truth, models: Sequences, repo: int) -> Figure:
    """Draw one repository's true and simulated tokens side by side, as in Figure 2."""
    figure, axes = _figure(1, 1 + len(models), 4.5)
    real = truth.sequences.filter(repo=repo)["type"].to_list()
    for plot, (model, rows) in zip(
        axes, ({"truth": truth.sequences} | models).items(), strict=True
    ):
        own = rows.filter(repo=repo)
        for n, token in enumerate(own.head(TOKENS_SHOWN).to_dicts()):
            right = n < len(real) and token["type"] == real[n]
            face = "#fff2b3" if model == "truth" else "#c7e9c0" if right else "#fcc5b5"
            box = {"fc": face} if n < len(real) else {"fc": "white", "ls": ":"}
            when = datetime.fromtimestamp(token["time"], UTC)
            text = f"{when:%m-%d %H:%M}  {_TOKENS[token['type']]}, group {token['group']}"
            plot.text(
                0.5, n + 0.5, text, ha="center", va="center", fontsize=9, bbox=box | {"pad": 2}
            )
        plot.set(title=f"{model}, length {own.height:,}", ylim=(TOKENS_SHOWN, 0))
        plot.axis("off")
    key = "green: the right type; red: another; dotted: past the truth's end"
    figure.suptitle(f"{truth.past.repos['repo'][repo]} ({key})", parse_math=False, fontsize=11)
    return figure


def delays(truth: Truth, models: Sequences, repo: int) -> Figure:
    """Draw one repository's true and simulated delays, as in Figure 3."""
    figure, (top, bottom) = _figure(2, 1, 5)
    at = np.flatnonzero(truth.tokens.repo == repo)[1:][-DELAYS_SHOWN:]
    times, origin = truth.tokens.time[at], truth.past.origin
    hours = Triples.of(truth.tokens, at).delay / HOUR_SECONDS
    for tested, colour, label in ((False, EARLIER, "before"), (True, COLOURS["truth"], "tested")):
        part = (times >= origin) == tested
        top.plot(times[part].astype("datetime64[s]"), hours[part], "o", ms=4, c=colour, label=label)
    top.xaxis.set_major_formatter(ConciseDateFormatter(AutoDateLocator()))
    _name(top, truth, repo, f": the last {len(at)} delays")
    for model, rows in ({"truth": truth.sequences} | models).items():
        own = rows.filter(repo=repo).head(DELAYS_SHOWN)["delay"] / HOUR_SECONDS
        bottom.plot(range(1, len(own) + 1), own, "o-", ms=4, color=COLOURS[model], label=model)
    bottom.set_xlabel("token of the test period")
    for plot in (top, bottom):
        plot.set_ylabel("delay (hours)")
        plot.legend()
    return figure


def trends(truth: Truth, models: Sequences) -> Figure:
    """Draw the three busy repositories whose true rate changed most, as in Figure 4."""
    past = truth.past
    period = truth.history.origin - past.origin
    earlier = np.bincount(past.repo) * period / (past.origin - past.birth).clip(period)
    counts = {m: _counts(rows, truth) for m, rows in ({"truth": truth.sequences} | models).items()}
    busy = truth.repos[np.argsort(-(earlier + counts["truth"])[truth.repos], kind="stable")][
        :BUSIEST
    ]
    change = np.abs(np.log1p(counts["truth"]) - np.log1p(earlier))[busy]
    repos = busy[np.argsort(-change, kind="stable")[:3]]
    figure, axes = _figure(1, len(repos), 3)
    for plot, repo in zip(axes, repos, strict=True):
        heights = [earlier[repo], *(count[repo] for count in counts.values())]
        colours = [EARLIER, *(COLOURS[model] for model in counts)]
        plot.bar_label(plot.bar(["earlier\nmean", *counts], heights, color=colours), fmt="%.0f")
        plot.tick_params(axis="x", labelsize=9)
        plot.margins(y=0.1)
        _name(plot, truth, repo)
    axes[0].set_ylabel(f"events in {period // DAY_SECONDS} days")
    return figure


def popularity(truth: Truth, models: Sequences) -> Figure:
    """Draw the repositories by their number of Watch and Fork events, as in Figure 5."""
    figure, [plot] = _figure(1, 1, 3)
    edges, heights = [*POPULARITY_BINS.values(), np.inf], {}
    for model, rows in ({"truth": truth.sequences} | models).items():
        heights[model] = np.histogram(_counts(rows, truth, POPULAR)[truth.repos], edges)[0]
    colours = [COLOURS[model] for model in heights]
    plot.grouped_bar(heights, tick_labels=list(POPULARITY_BINS), colors=colours)
    plot.set(xlabel="Watch and Fork events in the test period", ylabel="repositories")
    plot.legend()
    return figure
