"""The report in headless Chromium."""

import base64
import io
import json
import os
import shutil
import unicodedata
import xml.etree.ElementTree as ET

import pytest
from pypdf import PdfReader
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import markersift
from conftest import command, make_study

FEATURE = "</text></svg><script>window.ran = true</script>"
CLASS = '<b>β</b> & "x"'
SAMPLE = "<img src=x onerror='window.ran = true'>"
LONG = "k__Bacteria|p__Firmicutes|" * 12
RUNS = {
    "select": "--method rf-rfe --trees 20 --size 12 --folds 3 --permutations 2",
    "compare": "--method anova,mi,mrmr --classifier knn,svm,logistic --size 1:9:2 --folds 3",
    "paper": "--method anova --size 60 --folds 3 --merge ill=b+C --positive ill --specificity 0.9 --keep age "
    "--batch site --learning-curve",
    "vote": "--method rf-rfe --trees 20 --folds 3",
    "noise": "--method anova,mi --size 1,2 --folds 3",
}
TWINS = [f"k__Bacteria|p__Firmicutes|c__Clostridia|{part}|g__unclassified|s__unclassified_sp" for part in "AB"]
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
    folder, (X, y) = tmp_path_factory.mktemp("reports"), make_study(n_features=70)
    table = X.assign(kind=y.replace({"a": CLASS})).rename(columns={"g0": FEATURE, "g1": LONG}, index={"s0": SAMPLE})
    # A wrong label puts this sample among the missed.
    table.loc[SAMPLE, "kind"] = CLASS
    table = table.rename(columns=dict(zip(["g2", "g3"], TWINS, strict=True))).assign(
        age=range(20, 80), site=[*"xy"] * 30
    )
    table[TWINS[1]] += table[TWINS[0]]
    table.loc["s1", "kind"] = None
    table.to_csv(folder / "table.csv", index_label="sample")
    X.iloc[:, 3:].assign(kind=y).to_csv(folder / "noise.csv", index_label="sample")
    for name, words in RUNS.items():
        goal, data = "compare" if "," in words else "select", "noise.csv" if name == "noise" else "table.csv"
        done = command(goal, folder / data, "--label", "kind", f"--out={folder / name}", *words.split())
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


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("name", RUNS)
def test_the_printed_page_holds_every_header_and_cell_and_strands_no_heading(browser, folders, name):
    visit(browser, folders[name])
    pdf = browser.execute_cdp_cmd("Page.printToPDF", {"paperWidth": 8.27, "paperHeight": 11.69})["data"]
    pages = [page.extract_text() for page in PdfReader(io.BytesIO(base64.b64decode(pdf))).pages]
    whole, headings = squeezed(unicodedata.normalize("NFKC", "".join(pages))), texts(browser, "h2, h3")
    assert [cell for cell in texts(browser, "th, td") if squeezed(cell) not in whole] == []
    assert not any(page.strip().splitlines()[-1] in headings for page in pages if page.strip())
    # A table that goes on repeats its header.
    assert all("Stand-ins" in page for page in pages if "▲ up" in page)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    visit(browser, folders[name], 688)
    width = browser.execute_script("return document.documentElement.scrollWidth")
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert width <= 688


def press(browser, place, words):
    browser.find_element(By.XPATH, f"{place}//button[text()='{words}']").click()


def test_figures_and_the_gene_list_can_be_saved_searched_and_copied(browser, folders, tmp_path):
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    visit(browser, folders["paper"])
    browser.find_element(By.CSS_SELECTOR, "#on-the-panel input").send_keys("CLOSTRIDIA|a")
    shown = [row for row in browser.find_elements(By.CSS_SELECTOR, "table.panel tbody tr") if row.is_displayed()]
    assert 0 < len(shown) < 10
    browser.execute_script("navigator.clipboard.writeText = (text) => { window.copied = text }")
    for words in ("Copy names", "Download"):
        press(browser, "//section[@id='on-the-panel']", words)
    for words in ("Save SVG", "Save PNG"):
        press(browser, "//figure[@id='heatmap']", words)
    saved = [tmp_path / name for name in ("panel.tsv", "heatmap.svg", "heatmap.png")]
    WebDriverWait(browser, 60).until(lambda _: all(path.exists() and path.stat().st_size for path in saved))
    assert TWINS[0] in browser.execute_script("return window.copied").splitlines()
    assert len(saved[0].read_text().splitlines()) == 1 + len(shown)
    for path in (saved[1], folders["paper"] / "figures/heatmap.svg"):
        assert "It shows 50 of the 60 features." in "".join(ET.parse(path).getroot().itertext())
    assert saved[2].read_bytes().startswith(b"\x89PNG")


def test_every_misclassified_sample_is_listed(browser, folders):
    visit(browser, folders["paper"])
    predictions = markersift.load(folders["paper"]).predictions
    missed = set(predictions["sample"][predictions["predicted"] != predictions["class"]])
    assert set(texts(browser, "table.missed td:first-child")) == missed
    assert len(missed) > 10


def test_both_thresholds_are_labelled_and_marked_on_a_curve_with_a_band(browser, folders):
    visit(browser, folders["paper"])
    assert [name.split()[0] for name in texts(browser, ".two-thresholds td:first-child")] == ["Usual:", "Aiming"]
    assert {"Usual threshold", "Threshold for the specificity"} <= set(texts(browser, "#roc text"))
    assert browser.find_elements(By.CSS_SELECTOR, "#roc polygon")


def test_the_methods_and_the_first_screen_say_what_a_co_author_asks(browser, folders):
    visit(browser, folders["paper"])
    (methods,) = texts(browser, "#methods")
    assert all(said in methods for said in ["Another 1 of", "merged as ill", "2 batches", "covariates alone scored"])
    first = " ".join(texts(browser, "main > :not(section)"))
    assert all(said in first for said in ["table.csv", "Covariates: age", "MCC is", "no independent cohort"])
    targets = [link.get_attribute("hash") for link in browser.find_elements(By.CSS_SELECTOR, "nav a")]
    assert [texts(browser, f"{target} h2")[0] for target in targets] == texts(browser, "nav a")
    assert browser.find_element(By.CSS_SELECTOR, "section").location["y"] < 800
    assert "/" not in texts(browser, ".run dd")[0]


def test_a_comparison_marks_its_winner_and_gives_no_advice_on_noise(browser, folders):
    visit(browser, folders["compare"])
    assert sum("★" in cell for cell in texts(browser, "table.leaders td")) == 1
    assert {"The best setting", "All features"} <= set(texts(browser, "#balanced-accuracy text"))
    lines = browser.find_elements(By.CSS_SELECTOR, "#balanced-accuracy .keys polyline")
    assert len({line.get_attribute("stroke") for line in lines}) >= 4
    visit(browser, folders["noise"])
    assert any(line.startswith("No setting was shown to work") for line in texts(browser, "main > ul li"))


def test_long_names_stay_apart_and_a_votes_legend_has_the_panels_size(browser, folders):
    visit(browser, folders["paper"])
    labels = list(filter(None, texts(browser, "#heatmap .charts text")))
    assert len(set(labels)) == len(labels)
    assert any("|A|" in label for label in labels)
    visit(browser, folders["vote"])
    used = [key for key in texts(browser, "#size text") if "(used)" in key]
    assert used == [f"The vote gives {len(texts(browser, 'table.panel tbody tr'))} (used)"]


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize("name", RUNS)
def test_no_label_is_clipped_or_overlaps_and_the_page_fits(browser, folders, name, width):
    visit(browser, folders[name], width)
    assert browser.execute_script(MISPLACED) == []
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
