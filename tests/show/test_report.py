import re
from datetime import date
from html import unescape
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import purisk
from purisk.datasets import make_pumps

LONG = "bearing_temperature_at_the_drive_end_of_the_main_shaft_"
NAMES = {
    "vibration_mm_s": r"<script>alert(1)</script> $\x$ C:\new",
    "bearing_temp_c": f"{LONG}軸受温度",
    "pressure_bar": f"{LONG}압력",
    "flow_m3_h": "प्रवाह  दर",
}


def words(page):
    """What the page says, on one line."""
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", page.split("<body>")[1])).split())


@pytest.fixture(scope="module")
def foreign():
    frame = make_pumps(600, readings=2, mature_share=0.3).frame.rename(columns=NAMES)
    frame["pump"] = "<b>Насос №  " + frame["pump"]
    frame["site"] = frame["site"].replace("coast", "ICU")
    frame["day"] = pd.date_range("2024-01-01", periods=len(frame), freq="h")
    roles = {"asset": "pump", "mature": "mature", "adjudicated": "adjudicated"}
    return purisk.audit(frame, label="ticket", title="Werk <Süd> & Co", **roles)


@pytest.fixture(scope="module")
def records(g_table):
    X, s, y = g_table(1500)
    return X.assign(record=[f"R-{i + 1:05d}" for i in X.index], ticket=s), y


@pytest.fixture(scope="module")
def months(records):
    """The report before any inspection, and after each of two rounds."""
    (table, y), sheets = records, []
    reports = [purisk.audit(table, label="ticket")]
    for _ in range(2):
        sheet = reports[-1].plan(60)
        sheets.append(sheet.assign(outcome=y[sheet["row"]]))
        reports.append(purisk.audit(table, label="ticket", inspections=sheets))
    return reports


def test_users_text_is_shown_as_typed(show, foreign):
    frame = show(foreign)
    assert frame.inner_text("h1") == "Werk <Süd> & Co"
    assert frame.inner_text(".records tbody th") == foreign.worklist.index[0]
    assert {*NAMES.values(), "site=ICU"} <= set(frame.locator(".chart th").all_inner_texts())
    assert all(name in frame.inner_text(".findings") for name in NAMES.values())
    assert frame.locator("script, img").count() == 0


def test_on_a_phone_nothing_spills_and_an_id_takes_one_line(show, foreign):
    frame = show(foreign, width=390)
    assert frame.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert frame.locator(".records tbody th").first.bounding_box()["height"] < 30
    assert frame.locator(".records tbody .why").first.bounding_box()["width"] < 390
    assert min(track.bounding_box()["width"] for track in frame.locator(".track").all()) > 120


def test_bars_are_as_long_as_their_numbers(show, months):
    bars = show(months[0]).locator("h2:text('What drives') + figure .bar").all()
    first, second = (bar.bounding_box()["width"] for bar in bars[:2])
    importance = months[0].importance
    assert second / first == pytest.approx(importance.iloc[1] / importance.iloc[0], abs=0.02)


def test_with_nothing_measured_it_leads_with_records_named_by_their_ids(records, months):
    report, text = months[0], words(months[0].to_html())
    row, why = report.worklist.index[0], report.top(1)["reasons"].iloc[0]
    assert re.search(rf"why R-{row + 1:05d} >?\d+% {re.escape(why)} R-", text)
    assert f"only the top 20 of the {(records[0]['ticket'] == 0).sum():,} rows" in text
    assert text.index("Inspect these first") < text.index(report.count_statement)
    assert text.count(report.count_statement) == 1 and "95% range" not in text
    assert "should find, if tickets are random" in text


def test_with_inspections_it_leads_with_found_left_and_the_range(records, months):
    report, text = months[2], words(months[2].to_html())
    found = report.known_positives
    assert len(found) > 20 and records[1][found].all()
    left = report.hidden
    figures = (
        f"{len(found)} found by inspection {left.value:,.0f} still hidden "
        f"95% range: {left.low:,.0f} to {left.high:,.0f} "
        f"{len(found) / (len(found) + left.value):.0%} of the hidden positives found "
        f"at least {int(100 * len(found) / (len(found) + left.high))}%"
    )
    assert text.index(figures) < text.index("Inspect these next")
    forecast, finds = report.rounds.loc[1, ["forecast", "found"]]
    assert f"round 1: 60 inspected {forecast:.0f} forecast {finds:.0f} found" in text
    assert f"after round 1 {months[1].hidden.low:,.0f} to {months[1].hidden.high:,.0f}" in text
    assert all(f"R-{row + 1:05d}" in text for row in found)


def test_the_file_stands_alone_and_only_its_date_changes(months, tmp_path, monkeypatch):
    page = months[0].to_html(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == page
    assert not re.search(r"src=|href=|url\(", page)
    dated = re.sub(r"Made on \d{4}-\d\d-\d\d", "Made on 2031-02-03", page)
    later = SimpleNamespace(today=lambda: date(2031, 2, 3))
    monkeypatch.setattr("purisk._audit.telling.page.date", later)
    assert months[0].to_html() == dated != page


def test_an_alert_opens_the_report_and_is_said_once(records):
    report = purisk.audit(records[0], label="ticket", priors=[0.6])
    text = words(report.to_html())
    assert text.count("contradicts") == 1 and text.index("contradicts") < text.index("Inspect")


def test_an_empty_worklist_gets_a_sentence(records):
    table, y = records
    page = purisk.audit(table.assign(seen=y), label="ticket", inspections="seen").to_html()
    assert "The worklist is empty" in page and 'class="records"' not in page


def test_hidden_rows_inside_ticketed_assets_are_listed(g_table):
    X, s, y = g_table(1500)
    pumps = np.argsort(np.argsort(y, kind="stable")) // 10  # failures gather in a few pumps
    table = X.assign(pump=[f"P-{number}" for number in pumps], ticket=s)
    text = words(purisk.audit(table, label="ticket", asset="pump").to_html())
    lines = re.findall(r"P-(\d+) row (\d+)", text.split("already have a ticket")[-1])
    pump, row = np.array(lines, dtype=int).T
    assert len(row) == 10 and (pumps[row] == pump).all() and y[row].all() and not s[row].any()


def test_every_study_of_an_audit_draws_labelled_axes_and_renders(months):
    report = months[0]
    for study in (report, months[2], report.sweep, report.prior_estimate, report.budget):
        assert all(ax.get_xlabel() for ax in study.plot().axes)
        assert study._repr_html_().startswith("<")
