from storage.cohort import Cohort, save_cohort
from storage.store.store import Store
from storage.synthetic.activity import generate
from tasks.history import load_selection, select_history
from tests.storage.store.batches import START, archive, assert_same, day, event


def test_history_is_cached_and_its_digest_follows_the_rows_before_the_origin(stages):
    store, cohort = Store(stages.workspace), Cohort(saved="mine")
    events = generate(20, 60, start=START.date())
    names = events["repo"].unique(maintain_order=True).to_list()
    store.add(archive("hours", events, 0, 60))
    save_cohort(stages.workspace, "mine", names[:5])

    def history():
        return select_history(stages.workspace, cohort, day(50))

    first = history()
    assert_same(load_selection(first), store.select(cohort, day(50)))
    assert (history(), len(stages.computed), len(stages.cached)) == (first, 1, 1)

    store.add(archive("later", [event(names[0], 61)], 60, 70))
    store.add(archive("again", events.reverse(), 0, 60))
    store.compact()
    assert (history(), len(stages.computed)) == (first, 2)

    save_cohort(stages.workspace, "mine", names[:6])
    assert load_selection(history()).repos.height == 6
