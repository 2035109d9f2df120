from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from models.history.vocabulary import BOT_GROUP, RESERVED_GROUPS, TYPES, UNKNOWN_GROUP
from models.paper.settings import PaperSettings
from models.users.features import group_activity, user_table
from models.users.groups import fit_groups
from models.users.settings import GroupSettings
from tests.models.histories import events_of, history_of


def crowd(prefix, first):
    fans = [("a/a", "Watch", first + n / 10, f"{prefix}fan{n}") for n in range(20)]
    team = [("a/a", "Push", first + d, f"{prefix}dev{n}") for n in range(10) for d in range(9)]
    return [*fans, *team, ("a/a", "Push", first, f"{prefix}[bot]"), ("a/a", "Push", first, None)]


def groups_by_actor(groups, history):
    return dict(zip(history.events["actor"], groups.of_events(history), strict=True))


def test_events_alone_tell_fans_from_developers_also_among_later_users():
    events = events_of(crowd("old", 0) + crowd("new", 20))
    groups = fit_groups(history_of(events, 20), GroupSettings(), 0)
    found = groups_by_actor(groups, history_of(events, 40))
    assert len(groups.activity) == RESERVED_GROUPS + 2
    assert found["oldfan0"] == found["newfan7"] != found["olddev0"] == found["newdev3"]
    assert min(found["oldfan0"], found["olddev0"]) == RESERVED_GROUPS
    assert found["old[bot]"] == found["new[bot]"] == BOT_GROUP
    assert found[None] == UNKNOWN_GROUP


def test_profiles_separate_users_who_behave_alike():
    history = history_of(events_of([("a/a", "Watch", 1, f"u{n:02}") for n in range(30)]), 5)
    known = pl.DataFrame({"actor": ["u00", "u01"], "followers": [9000, 9000]})
    profiles = pl.concat([history.profiles, known], how="diagonal")
    history = replace(history, profiles=profiles)
    found = groups_by_actor(fit_groups(history, GroupSettings(), 0), history)
    assert found["u00"] == found["u01"] != found["u02"]


@pytest.mark.parametrize(("actor", "group"), [(None, UNKNOWN_GROUP), ("x[bot]", BOT_GROUP)])
def test_a_history_without_people_still_has_groups(actor, group):
    history = history_of(events_of([("a/a", "Push", 1, actor)]), 5)
    groups = fit_groups(history, GroupSettings(), 0)
    assert groups.of_events(history).tolist() == [group]


def test_impact_is_the_h_index_of_a_creators_stars():
    stars = {"Ann/a": 5, "Ann/b": 2, "Ann/c": 2, "other/d": 9}
    rows = [(repo, "Watch", 1, f"fan{n}") for repo, count in stars.items() for n in range(count)]
    history = history_of(events_of([*rows, ("Ann/a", "Fork", 2, "ann")]), 5)
    [ann] = user_table(history, history.events).filter(actor="ann").to_dicts()
    assert [ann[name] for name in ("repos", "stars", "forks", "impact")] == [3, 9, 1, 2]


def test_group_activity_matches_a_worked_example():
    rows = [("a/a", "Push", 0, "u"), ("a/a", "Push", 1, "u"), ("a/b", "Push", 4, "u")]
    [table] = group_activity(history_of(events_of(rows), 5), np.zeros(3, np.int16), 1)
    within, overall = (10 ** (table.reshape(2, 14) / 10) - 1)[
        :, [0, 1, 2 + TYPES.index("PushEvent")]
    ]
    assert within == pytest.approx([(24 + 0) / 2, 0, 1.5], rel=1e-3)
    assert overall == pytest.approx([48, 24**2, 3], rel=1e-3)


def test_the_paper_groups_by_profile_alone_once_half_of_the_users_have_one():
    history = history_of(events_of([("a/a", "Push", 1, actor) for actor in "aabcd"]), 5)

    def by_behaviour(followers, **settings):
        known = pl.DataFrame({"actor": ["a", "b"], "followers": followers})
        profiled = replace(history, profiles=pl.concat([history.profiles, known], how="diagonal"))
        return fit_groups(profiled, PaperSettings(**settings).group_settings, 0).centres.behaviour

    assert by_behaviour([3, None])
    assert not by_behaviour([3, 0])
    assert not by_behaviour([3, None], grouping="profile")
    assert by_behaviour([3, 0], grouping="behaviour")


def test_a_group_at_first_sight_does_not_depend_on_what_the_user_does_later():
    events = events_of(crowd("old", 0) + crowd("new", 20))
    past, soon, late = (history_of(events, origin) for origin in (20, 21, 40))
    groups = fit_groups(past, GroupSettings(), 0)
    known_soon = late.time < soon.origin
    assert (groups.of_events(late)[known_soon] != groups.of_events(soon)).any()
    assert (
        groups.at_first_sight(late, past)[known_soon] == groups.at_first_sight(soon, past)
    ).all()
