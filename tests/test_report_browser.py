"""The report in headless Chromium."""

import json
import os
import shutil
import xml.etree.ElementTree as ET

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from conftest import command, make_study

FEATURE = "</text></svg><script>window.ran = true</script>"
CLASS = '<b>β</b> & "x"'
SAMPLE = "<img src=x onerror='window.ran = true'>"
LONG = "k__Bacteria|p__Firmicutes|" * 12
RUNS = {
    "select": "--method rf-rfe --trees 20 --size 12 --folds 3 --permutations 2",
    "compare": "--method anova,mi,mrmr --classifier knn,svm,logistic --size 1:9:2 --folds 3",
}
# The labels of each figure that leave its frame or touch another.
MISPLACED = """
return [...document.querySelectorAll("svg")].flatMap((svg) => {
  const frame = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll("text")].filter((text) => text.textContent.trim());
  const boxes = labels.map((text) => text.getBoundingClientRect());
  const leaves = (a) => a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom;
  const touch = (a, b) => a !== b && a.left < b.right - 1 && b.left < a.right - 1
    && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  return labels.filter((_, i) => leaves(boxes[i]) || boxes.some((box) => touch(boxes[i], box)))
    .map((text) => text.textContent);
});
"""


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    folder, (X, y) = tmp_path_factory.mktemp("reports"), make_study()
    table = X.assign(kind=y.replace({"a": CLASS})).rename(columns={"g0": FEATURE, "g1": LONG}, index={"s0": SAMPLE})
    # A wrong label puts this sample among the missed.
    table.loc[SAMPLE, "kind"] = CLASS
    table.to_csv(folder / "table.csv", index_label="sample")
    for name, words in RUNS.items():
        done = command(name, folder / "table.csv", "--label", "kind", "-o", folder / name, *words.split())
        assert done.returncode == 0, done.stderr
    return {name: folder / name for name in RUNS}


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("these tests need chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    quiet = ["background-networking", "component-update", "gpu", "quic", "sync"]
    for flag in ["--headless", "--no-first-run", *(f"--disable-{name}" for name in quiet)]:
        options.add_argument(flag)
    # Chromium refuses to start as root with its sandbox.
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


def visit(browser, folder, width=1280):
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.get((folder / "report.html").as_uri())


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent.trim())"
    return browser.execute_script(script, selector)


@pytest.mark.parametrize("name", RUNS)
def test_the_page_needs_no_other_file_and_logs_no_error(browser, folders, name):
    browser.get("about:blank")
    browser.get_log("performance")
    visit(browser, folders[name])
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert {url for url in asked if not url.startswith("data:")} == {browser.current_url}
    assert browser.get_log("browser") == []
    assert len(texts(browser, "figure")) == len(list(folders[name].glob("figures/*.png"))) >= 4


def test_a_click_sorts_by_number_or_by_name_and_rows_stay_whole(browser, folders):
    visit(browser, folders["select"])
    rank, feature = browser.find_elements(By.CSS_SELECTOR, "table.panel th button")[:2]
    rows = texts(browser, "table.panel tbody tr")
    assert len(rows) >= 10, "text and numbers must sort differently"

    feature.click()
    genes = [int(name[1:]) for name in texts(browser, "table.panel td:nth-child(2)") if name.startswith("g")]
    assert genes == sorted(genes)
    assert texts(browser, "table.panel tbody tr") != rows
    rank.click()
    assert texts(browser, "table.panel tbody tr") == rows
    rank.click()
    assert texts(browser, "table.panel tbody tr") == rows[::-1]


def test_names_with_markup_stay_text(browser, folders):
    visit(browser, folders["select"])
    assert {FEATURE, LONG, CLASS} <= set(texts(browser, "table.panel td"))
    assert SAMPLE in texts(browser, "table.missed td")
    assert CLASS in texts(browser, "#heatmap text")
    assert any(label.startswith("</text></svg>") for label in texts(browser, "#heatmap text"))
    assert browser.execute_script("return window.ran") is None
    assert len(browser.find_elements(By.CSS_SELECTOR, "script, img, b")) == 1
    assert CLASS in {text.strip() for text in ET.parse(folders["select"] / "figures/heatmap.svg").getroot().itertext()}


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize("name", RUNS)
def test_no_label_is_clipped_or_overlaps_and_the_page_fits(browser, folders, name, width):
    visit(browser, folders[name], width)
    assert browser.execute_script(MISPLACED) == []
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
