"""The report in Chromium, offline, at desktop width with a mouse and at phone width with touch."""

import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest

from sits import api
from sits.analysis.result import Result
from sits.corpus.simulate import simulate
from sits.evaluation.labels import read_marks
from sits.evaluation.validation import validate_result_directory
from sits.report.study import write_report
from sits.tables import read_csv

playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
expect = playwright.expect

PHONE_WIDTH = 360


@pytest.fixture(scope="module")
def browser():
    paths = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (path := next(paths, None)):
        pytest.skip("needs Chromium or Chrome on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture(scope="module", params=[1280, PHONE_WIDTH])
def tab(browser, request):
    """One tab per width; a new one for each test would double the module's time."""
    tab = browser.new_page(
        offline=True,
        viewport={"width": request.param, "height": 800},
        has_touch=request.param == PHONE_WIDTH,
        permissions=["clipboard-read", "clipboard-write"],
    )
    yield tab
    tab.close()


@pytest.fixture
def page(tab, report_directory):
    """The loaded report. Afterwards it must have made no request and raised no error."""
    errors = []
    listeners = {
        "pageerror": lambda error: errors.append(error),
        "console": lambda message: message.type == "error" and errors.append(message.text),
        "request": lambda request: (
            request.url.split("#")[0].endswith("/report.html")
            or request.url.startswith(("data:", "blob:"))
            or errors.append(request.url)
        ),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.goto((report_directory / "report.html").as_uri())
    yield tab
    assert tab.evaluate("localStorage.clear(), window.ran") is None, "user markup was executed"
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert errors == []


@pytest.fixture(scope="module")
def turns(study):
    return study[0].turns


@pytest.fixture(scope="module")
def shift_rows(turns):
    return turns.index[(turns["boundary"] == 1) & (turns["turn"] > 1)].tolist()


def expect_current_row(page, row):
    expect(page.locator("#reader [aria-current]")).to_have_id(f"row-{row}")
    expect(page.locator("#reader [aria-current]")).to_be_in_viewport()


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def activate_by_keyboard(locator):
    assert locator.evaluate("node => node.tabIndex") == 0
    locator.press("Enter")


def download_file(page, locator):
    with page.expect_download() as event:
        activate_by_keyboard(locator)
    return event.value


def search_rows(page, query):
    page.locator("#query").fill(query)
    page.keyboard.press("Enter")
    return page.locator("#hits a").evaluate_all("links => links.map(link => +link.dataset.row)")


def test_page_fits_width_and_renders_names_as_text(page, names):
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert sorted(page.locator("#speakers bdi").all_text_contents()) == sorted(names)
    quotes = page.locator("#sides .member > p:first-child q").all_text_contents()
    assert sorted(quotes) == sorted(names[1:])
    assert page.locator("[onerror], [onclick], main script, img:not([src^='data:'])").count() == 0


def test_search_matches_words_phrases_accents_and_unspaced_scripts(page):
    expected = {
        "health care": [20, 160, 170],
        "CARE, health": [20, 160],
        '"health care"': [20],
        '"health"': [20, 160, 180],
        "resume": [170],
        "保险": [170],
        "😀": [160],
        "(a+)+$ [": [],
        "": [],
    }
    assert {query: search_rows(page, query) for query in expected} == expected
    assert search_rows(page, "</script><img src=x onerror='window.ran=1'>") == list(range(6))
    expect(page.locator("#hit-summary")).to_contain_text("450 turns in 3 conversations")


def test_search_by_keyboard_lists_marks_and_opens_hits(page, study, turns):
    page.keyboard.press("/")
    page.keyboard.type("care about")
    page.keyboard.press("Enter")
    turn = turns.loc[160]
    segments = study[0].segments.set_index(["conversation", "segment"])
    opener = segments.at[(turn["conversation"], turn["segment"]), "speaker"]
    text = page.locator("#hits li").text_content()
    assert text.startswith(f"{turn['conversation']}, turn {turn['turn']} {turn['speaker']}")
    issues = study[0].agenda.segment_issues.set_index(["conversation", "segment"])["name"]
    assert f"Issue: {issues[turn['conversation'], turn['segment']]} ·" in text
    assert text.endswith(f"opened by {opener}" if turn["segment"] > 1 else "first segment")
    assert page.locator("#hits mark").all_text_contents() == ["CARE", "about"]

    expect(page.locator("#timelines .card")).to_have_count(1)
    assert page.locator(".track:has(.hit)").get_attribute("data-name") == turn["speaker"]
    hits = read_csv(download_file(page, page.locator("#download-hits")).path())
    columns = ["conversation", "turn", "speaker", "text"]
    assert hits[columns].to_numpy().tolist() == [turn[columns].tolist()]

    activate_by_keyboard(page.locator("#hits a"))
    expect_current_row(page, 160)
    assert page.locator("#reader mark").all_text_contents() == ["CARE", "about"]
    page.keyboard.press("Escape")
    expect(page.locator("#hits a")).to_be_focused()


def test_dots_are_in_time_order_and_pointer_selects_nearest(page, turns, shift_rows):
    dots = page.locator(".shift")
    assert dots.evaluate_all("dots => dots.map(dot => +dot.dataset.row)") == shift_rows
    dots.first.focus()
    page.keyboard.press("Tab")
    expect(dots.nth(1)).to_be_focused()

    is_phone = page.viewport_size["width"] == PHONE_WIDTH
    box = dots.nth(1).bounding_box()
    assert min(box["width"], box["height"]) >= (44 if is_phone else 24)
    press = page.touchscreen.tap if is_phone else page.mouse.click
    press(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect_current_row(page, shift_rows[1])
    texts = turns["text"][turns["conversation"] == turns["conversation"][shift_rows[1]]]
    assert page.locator("#reader article p").all_text_contents() == texts.tolist()


def test_lane_click_opens_turn_at_position(page, turns):
    widths = turns["words"][:150] + 1
    row = widths.idxmax()
    page.add_style_tag(content=".dots { display: none }")
    lane = page.locator(".lanes").first.locator(".track").last
    centre = (widths[:row].sum() + widths[row] / 2) / widths.sum()
    lane.click(position={"x": round(centre * lane.bounding_box()["width"]), "y": 1})
    expect_current_row(page, row)


def test_reader_steps_through_shifts_and_scrolls_by_keyboard(page, study, shift_rows):
    activate_by_keyboard(page.locator(".shift").first)
    page_offset = page.evaluate("scrollY")
    press_keys(page, "n", "n", "p")
    expect_current_row(page, shift_rows[1])
    segment = study[0].segments.query("segment > 1").iloc[1]
    heading = f"Turns {segment['first_turn']}–{segment['last_turn']}: {segment['keywords']}"
    expect(page.locator("#reader-segment b")).to_have_text(heading)

    activate_by_keyboard(page.get_by_role("button", name="Next shift"))
    expect_current_row(page, shift_rows[2])
    page.keyboard.press("End")  # The focus is on the button, outside the transcript
    expect(page.locator("#reader article").last).to_be_in_viewport()
    assert page.evaluate("scrollY") == page_offset

    page.go_back()
    expect(page.locator("#reader")).to_be_hidden()
    assert page.url.endswith("report.html")


def test_reader_underlines_sentence_at_shift_offset(page, shift_rows):
    text = "😀 Thanks for that, Chair. Now to the harbour budget. It is late."
    page.evaluate(
        """([row, text, offset]) => {
            turns.text[row] = text;
            segments.shift_offset[turns.segment[row]] = offset;
        }""",
        [shift_rows[0], text, text.index("Now")],
    )
    activate_by_keyboard(page.locator(".shift").first)
    assert page.locator("[aria-current] .opening").text_content() == "Now to the harbour budget."


def test_turn_link_opens_reader_and_selection_does_not_close_it(page, turns):
    activate_by_keyboard(page.locator(".segments button").nth(0))
    page.keyboard.press("j")
    link = page.locator("#reader [aria-current] a").evaluate("link => link.href")
    page.goto("about:blank")
    page.goto(link)
    expect_current_row(page, 1)
    assert page.locator("#reader h2").text_content() == turns["conversation"][1]

    box = page.locator("#reader [aria-current] p").bounding_box()
    page.mouse.move(box["x"] + 150, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(2, box["y"] + 8)
    page.mouse.up()
    assert page.evaluate("getSelection().toString()")
    expect(page.locator("#reader")).to_be_visible()
    activate_by_keyboard(page.get_by_role("button", name="Close"))
    page.wait_for_url("**/report.html")


def test_marks_persist_and_download_as_labels(page, turns, shift_rows, report_directory, tmp_path):
    added_row = next(row for row in range(shift_rows[1], 450) if row not in shift_rows)
    activate_by_keyboard(page.locator(".shift").first)
    press_keys(page, "Tab", "Tab", "Enter")  # Past the turn's link to "Right"
    press_keys(page, "n", "1", "0", *"j" * (added_row - shift_rows[1]))
    page.locator("[aria-current]").get_by_role("button", name="Add a shift").click()
    press_keys(page, "Escape")
    page.wait_for_url("**/report.html")
    page.reload()

    expect(page.locator("#marks")).to_contain_text("3 marks: 1 right, 1 wrong, 1 added.")
    expect(page.locator("#marks")).to_contain_text("not blind")
    path = download_file(page, page.locator("#marks .download-marks")).path()
    expected = turns.loc[[*shift_rows[:2], added_row], ["conversation", "turn"]]
    expected = expected.assign(new_topic=[1, 0, 1], blind=0)
    assert read_csv(path).to_numpy().tolist() == expected.to_numpy().tolist()
    assert pd.read_csv(path)["conversation"].str.startswith("'=").all()
    marks_path = shutil.copy(path, tmp_path / "marks.csv")
    assert read_marks(marks_path, turns).to_numpy().tolist() == expected.to_numpy()[:, :3].tolist()
    scores, _ = validate_result_directory(report_directory, (), None, None, marks_path)
    assert list(scores) == ["marks"]

    page.once("dialog", lambda dialog: dialog.accept())
    activate_by_keyboard(page.locator("#clear-marks"))
    expect(page.locator("#marks")).to_be_hidden()


def test_agreement_counts_separate_tentative_tags_and_list_quotes(page, study):
    tags = study[0].agreement.query("label != 'other'")
    is_tentative = (tags["label"] == "disagree") & (tags["p_disagree"] < 0.5)
    verbs = (tags["label"] + "s").mask(is_tentative, "may " + tags["label"])
    titles = tags["speaker"] + " " + verbs + " with " + tags["addressee"]
    buttons = page.locator(".count").evaluate_all("all => all.map(b => [b.title, b.textContent])")
    counts = {title: int(text.strip("(+−)")) for title, text in buttons}
    assert counts == titles.value_counts().to_dict()

    title = titles.value_counts().index[0]
    activate_by_keyboard(page.get_by_title(title, exact=True))
    quotes = page.locator("#reader article p:not(.answered)").all_text_contents()
    assert quotes == [f"“{text}”" for text in tags["quote"][titles == title]]
    press_keys(page, "Tab", "Enter")
    expect_current_row(page, titles.index[titles == title][1])
    activate_by_keyboard(page.get_by_role("button", name="Back to the list"))
    expect(page.locator("#reader article a").nth(1)).to_be_focused()


def test_evidence_links_open_shifts_and_ties(page, study, turns, shift_rows):
    speaker = study[0].speakers["speaker"][0]
    activate_by_keyboard(page.locator("#speakers [data-list]").first)
    rows = page.locator("#reader a").evaluate_all("links => links.map(link => +link.dataset.row)")
    assert rows == [row for row in shift_rows if turns["speaker"][row] == speaker]
    page.go_back()
    activate_by_keyboard(page.locator("#sides .tie button").first)
    expect_current_row(page, 4)


def test_issue_links_list_every_segment_and_move(page, study, turns):
    segments = study[0].segments.merge(study[0].agenda.segment_issues)
    segments["row"] = turns.index[turns["boundary"] == 1]
    segments["previous"] = segments.groupby("conversation")["name"].shift()

    def list_rows(title):
        activate_by_keyboard(page.get_by_title(title, exact=True))
        rows = page.locator("#reader a").evaluate_all("all => all.map(link => +link.dataset.row)")
        page.go_back()
        return rows

    name = segments["name"].mode()[0]
    assert list_rows(f"Segments on {name}") == segments["row"][segments["name"] == name].tolist()
    title = page.locator("#issues [title*=' moves away from ']").first.get_attribute("title")
    titles = segments["speaker"] + " moves away from " + segments["previous"]
    assert list_rows(title) == segments["row"][titles == title].tolist() != []


def test_tables_figures_and_methods_download_and_copy(page, study, report_directory):
    section = page.locator("#speakers")
    table = read_csv(download_file(page, section.get_by_text("Download CSV")).path())
    assert table["Speaker"].tolist() == study[0].speakers["speaker"].tolist()
    assert table["Tendency"].tolist() == [f"{x:.0%}" for x in study[0].speakers["tendency"]]
    activate_by_keyboard(section.get_by_text("Copy").first)
    expect(section.get_by_text("Copied")).to_be_visible()
    assert "\n'=HYPERLINK(1)\t" in page.evaluate("navigator.clipboard.readText()")

    activate_by_keyboard(section.locator("summary"))
    for label, name in ("PNG", "figures/tendency.png"), ("PDF", "figures/tendency.pdf"):
        download = download_file(page, section.get_by_text(f"Download {label}"))
        assert download.path().read_bytes() == (report_directory / name).read_bytes()

    download = download_file(page, page.get_by_text("Download SVG").first)
    assert download.suggested_filename == "timelines-script-c1.svg"
    labels = [node.text for node in ElementTree.parse(download.path()).iterfind("{*}text")]
    assert labels[0] == study[0].turns["conversation"][0]

    text = download_file(page, page.get_by_text("Download text")).path().read_text()
    assert text.startswith("We analysed 3 conversations")
    assert "Nguyen, V.-A." in text


@pytest.fixture(scope="module")
def large_report(tmp_path_factory):
    """100 conversations, of which the last is longer than one batch of the reader."""
    turns = simulate(conversations=160, turns=6, speakers=30, turn_length=6, topics=4).turns
    turns["conversation"] = turns["conversation"].clip(upper="c100")
    result = api.fit(
        api.prepare(turns), "p-sits", topics=4, chains=1, iterations=10, progress=False
    )
    directory = tmp_path_factory.mktemp("large")
    write_report(directory, Result(result, None))
    return directory / "report.html", result.turns


def test_deferred_cards_can_be_paged_filtered_and_read(page, large_report):
    path, turns = large_report
    page.goto(path.as_uri())
    timelines = page.locator("#timelines")
    activate_by_keyboard(timelines.get_by_role("button", name="Next"))
    assert timelines.get_by_role("status").text_content() == "7–12 of 100"
    expect(timelines.get_by_text("Download SVG")).to_have_count(6)
    timelines.get_by_role("searchbox").fill("00 C1")
    activate_by_keyboard(timelines.locator(".segments button").first)
    activate_by_keyboard(page.locator("#reader .body > button"))
    expected = turns["text"][turns["conversation"] == "c100"].tolist()
    assert page.locator("#reader article p").all_text_contents() == expected
