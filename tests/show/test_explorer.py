import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from purisk import (
    audit,
    explore_prior,
    explore_risk,
    explore_rounds,
    explore_selection,
    make_pumps,
    prior_sweep,
)
from purisk._show.viewer import Readout, Slider, View, as_json

NASTY = r"</script><b>$é$ & co"
TRUTH = pd.Series([1, 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1], list("abcdefghijkl"))


def report(worklist, found, inspected, value, low, high):
    """Just what the explorer reads of an audit."""
    return SimpleNamespace(
        worklist=pd.DataFrame(index=list(worklist)),
        found=pd.Index(list(found)),
        rounds=pd.DataFrame({"inspected": inspected}),
        hidden=SimpleNamespace(value=value, low=low, high=high, measured=bool(inspected)),
    )


REPORTS = [
    report("abcdefghijkl", "", [], 1.2, 0, 12),
    report("cdefghijkl", "ab", [2], 2.6, 1, 5),
    report("lefghij", "abd", [2, 3], 3.0, 2, 4),
]


@pytest.fixture(scope="module")
def pumps():
    return make_pumps(3000, readings=1)


@pytest.fixture(scope="module")
def sweep(pumps):
    return prior_sweep(pumps.X, pumps.s, [0.1, 0.15, 0.25])


@pytest.fixture(scope="module")
def explorers(pumps, sweep):
    renamed = pumps.X.rename(columns={"vibration_mm_s": NASTY})
    return {
        "risk": explore_risk(),
        "prior": explore_prior(sweep, pumps.y),
        "selection": explore_selection(renamed, pumps.y, NASTY),
        "rounds": explore_rounds(REPORTS, TRUTH),
    }


@pytest.fixture
def drawn(show):
    def open_frame(explorer, width=800):
        frame = show(explorer, width)
        frame.wait_for_selector(".panel .dots > *")  # it is drawn once the frame has a size
        return frame

    return open_frame


def shown(frame, *ids):
    return [frame.inner_text(f"#{name}").replace("−", "-") for name in ids]


def risks(frame):
    return shown(frame, "negative_part", "unbiased", "nonnegative")


def share_flagged(frame, marks):
    """The share of the dots that are drawn above the threshold."""
    heights = "nodes => nodes.map((node) => node.getBBox().y + node.getBBox().height / 2)"
    (threshold,) = frame.eval_on_selector_all(".panel .rule > *", heights)
    return np.mean(np.array(frame.eval_on_selector_all(f".panel {marks} > *", heights)) < threshold)


def test_the_three_settings_of_the_worked_example(drawn, explorers):
    frame = drawn(explorers["risk"])
    losses = (
        "positive_loss_on_positives",
        "negative_loss_on_positives",
        "negative_loss_on_unlabeled",
    )
    assert shown(frame, *losses) == ["0.0725", "3.0725", "1.3967"]
    assert risks(frame) == ["-0.1396", "-0.1033", "0.0363"]
    assert frame.locator(".panel .dots > *").count() == 7

    for _ in range(5):
        frame.press("#prior", "ArrowRight")
    assert risks(frame) == ["-0.9077", "-0.8533", "0.0544"]
    assert "clamp is active" in frame.inner_text("#verdict")

    frame.click("#prior")  # the middle of its track is 0.5
    track = frame.locator("#weight").bounding_box()
    frame.click("#weight", position={"x": track["width"] * 0.2, "y": track["height"] / 2})
    assert shown(frame, "weight-value", "bias-value", "prior-value") == ["0", "0", "0.5"]
    assert risks(frame) == ["0.3466", "0.6931", "0.6931"]
    assert "clamp is idle" in frame.inner_text("#verdict")

    frame.press("#bias", "End")
    assert shown(frame, losses[2]) == ["3.0486"]  # log(1 + e³)


def test_a_higher_prior_flags_more_of_the_same_queue(drawn, explorers, sweep, pumps):
    frame = drawn(explorers["prior"])
    assert frame.get_attribute("#prior", "aria-valuetext") == "0.15"
    negatives_flagged = share_flagged(frame, ".negative")
    frame.press("#prior", "End")
    flagged = sweep.probabilities.index[sweep.probabilities[0.25] > 0.5]
    caught, hidden = pumps.y[flagged].sum(), (pumps.y > pumps.s).sum()
    expected = len(flagged), hidden - caught, len(flagged) - caught
    assert shown(frame, "review_volume", "missed", "false_alarms") == [f"{n:,}" for n in expected]
    assert negatives_flagged < share_flagged(frame, ".negative") < share_flagged(frame, ".hidden")


def test_without_the_truth_no_row_is_called_negative(drawn, sweep):
    text = drawn(explore_prior(sweep)).inner_text("body")
    assert "unlabeled" in text
    assert "negative" not in text


def test_selective_tickets_sink_the_hidden_positives(drawn, explorers):
    frame = drawn(explorers["selection"])
    assert NASTY in frame.text_content(".panel")
    for key, verdict in ("Home", "still speak"), ("End", "flatter"):
        frame.press("#slope", key)
        assert verdict in frame.inner_text("#verdict")
        for name in "confirmed", "hidden":  # the dots are a sample of the rows behind the figure
            recall = float(frame.inner_text(f"#recall_on_{name}").strip("%")) / 100
            assert share_flagged(frame, f".{name}") == pytest.approx(recall, abs=0.12)


@pytest.mark.parametrize("seed", range(3))
def test_the_recalls_part_only_when_tickets_are_selective(seed):
    fleet = make_pumps(6000, readings=1, random_state=seed)
    X = fleet.X.assign(noise=np.random.default_rng(seed).random(6000))
    loud, idle = (explore_selection(X, fleet.y, name).table for name in ("vibration_mm_s", "noise"))
    gap = loud["recall_on_confirmed"] - loud["recall_on_hidden"]
    assert abs(gap.loc[0]) < 0.12  # about 2.5 standard errors, with 180 and 270 positives
    assert gap.loc[4] > 0.5
    pd.testing.assert_series_equal(loud.loc[0], idle.loc[0])  # at slope 0 the column is unused


def test_rounds_are_held_against_the_truth(drawn, explorers):
    frame = drawn(explorers["rounds"])
    expected = [
        (["0 in 0 inspections", "1 (0 to 12)", "4"], "Nothing is measured", [0, 1, 9]),
        (["2 in 2 inspections", "3 (1 to 5)", "2"], "holds the truth", [1, 9]),
        (["3 in 5 inspections", "3 (2 to 4)", "1"], "misses the truth", [0]),
    ]
    for number, (figures, verdict, tenths) in enumerate(expected):
        assert shown(frame, "found", "hidden", "truly_hidden") == figures
        assert verdict in frame.inner_text("#verdict")
        assert frame.locator(".panel .range rect").count() == number + 1
        bars = frame.eval_on_selector_all(
            ".bars.hidden rect", "r => r.map(b => b.getBBox().height)"
        )
        assert np.flatnonzero(bars).tolist() == tenths
        frame.press("#round", "ArrowRight")


def test_rounds_of_real_audits_add_up(pumps):
    table, truth, sheets = pumps.X.assign(ticket=pumps.s)[:500], pumps.y[:500], []
    reports = [audit(table, label="ticket")]
    for size in 30, 20:
        sheets.append(reports[-1].plan(size))
        sheets[-1]["outcome"] = sheets[-1]["row"].map(truth)
        reports.append(audit(table, label="ticket", inspections=sheets))
    rounds = explore_rounds(reports, truth).table
    assert rounds["inspected"].tolist() == [0, 30, 50]
    assert set(rounds["found"] + rounds["truly_hidden"]) == {truth.sum() - table["ticket"].sum()}


# At 306, the frame is as narrow as in the book on a phone of 340 pixels.
@pytest.mark.parametrize("name", ["risk", "prior", "selection", "rounds"])
def test_it_fits_its_frame_and_answers_the_keyboard(drawn, explorers, name):
    frame = drawn(explorers[name], width=306)
    before, size = frame.inner_html(".panel"), frame.locator(".panel").first.bounding_box()
    frame.page.keyboard.press("Tab")
    frame.wait_for_selector("input:focus")
    frame.press("input:focus", "End")
    assert frame.inner_html(".panel") != before
    assert frame.locator(".panel").first.bounding_box() == size
    assert size["height"] > 150
    assert frame.evaluate("document.documentElement.scrollHeight <= innerHeight")
    assert frame.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_hint_shows_only_without_the_frame(drawn, explorers):
    page = drawn(explorers["rounds"]).page
    assert "trust the notebook" not in page.inner_text("body")
    page.evaluate("document.querySelector('iframe').remove()")
    assert "trust the notebook" in page.inner_text("body")


def test_rounding_noise_does_not_reach_the_page():
    def page(noise):
        readout = Readout("r", "r", np.array([0.0, 0.3]) + noise, 4)
        return str(as_json(View("", [Slider("s", "ab", 0)], [], [readout], [], 0)))

    assert page(1e-9) == page(-1e-9)


def test_bad_input_is_refused_with_its_cause(pumps, sweep):
    X, y = pumps.X, pumps.y
    calls = {
        "result of prior_sweep": lambda: explore_prior(X),
        "must be a Series": lambda: explore_prior(sweep, y.to_numpy()),
        "such as 'l'": lambda: explore_rounds(REPORTS, TRUTH.iloc[:-1]),
        "has repeats": lambda: explore_rounds(REPORTS, pd.concat([TRUTH, TRUTH])),
        "results of audit": lambda: explore_rounds(REPORTS[0], TRUTH),
        "a column 'loudness'": lambda: explore_selection(X, y, "loudness"),
        "must vary": lambda: explore_selection(X.assign(flat=1.0), y, "flat"),
        "Give more rows": lambda: explore_selection(X[:100], y, "vibration_mm_s"),
        "at most 200": lambda: explore_risk(range(300)),
    }
    for cause, call in calls.items():
        with pytest.raises((TypeError, ValueError), match=re.escape(cause)):
            call()
