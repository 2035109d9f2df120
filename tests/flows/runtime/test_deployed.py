from flows.cli.options import Options
from flows.runtime.deployed import filled
from flows.settings.simulate import SimulateSettings


def test_a_schedule_inherits_each_blank_inside_a_group_too():
    schedule = {"days": 0, "out": None, "training": {"epochs": 3}, "cohort": {"repo": []}}
    saved = {"days": 30, "out": "o", "training": {"width": 48}, "cohort": {"repo": ["a/b"]}}
    assert filled(schedule, saved) == {
        "days": 0,
        "out": "o",
        "training": {"epochs": 3, "width": 48},
        "cohort": {"repo": ["a/b"]},
    }


def test_a_message_for_the_ui_names_the_forms_fields():
    message = "Lower --training.epochs or --top, or run `gitevolve fetch --repo a/b`."
    assert Options(SimulateSettings, ()).for_a_form(message) == (
        "Lower `training.epochs` or `cohort.top`, or run `gitevolve fetch --repo a/b`."
    )
