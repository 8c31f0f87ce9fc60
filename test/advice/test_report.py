import base64
import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from known_rules import warehouse

from tandem import stl
from tandem.advice import AdviceSet, Leaf, Node, assess, read_advice, write_advice
from tandem.attempts import Attempt, Box, Object, Task, write_attempts
from tandem.report.advice import write_report

SAMPLE = Path(__file__).parents[1] / "formats" / "advice_v1.yaml"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))
        self.text = re.sub(r"\s+", " ", self.text)
        self.pictures = [ElementTree.fromstring(base64.b64decode(u.split(",")[1])) for u in self.links if u[0] != "#"]

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += f" {data}"


def test_explain_writes_a_page_that_needs_nothing_else(cli, tmp_path):
    advice, attempts = read_advice(SAMPLE), warehouse("by_scene", 40, 0)
    write_advice(tmp_path / "a.yaml", replace(advice, previous={"": replace(advice.tree(), right=Leaf(False))}))
    write_attempts(tmp_path / "a.csv", attempts)
    run = cli("explain", tmp_path / "a.yaml", tmp_path / "a.csv", "--html", tmp_path / "r.html")
    page, found = Page(tmp_path / "r.html"), assess(advice, attempts)
    assert len(page.pictures) == 4
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert f"Soundness {found.soundness:.0%}" in page.text
    for words in ("If the forklift starts in the south", "Advice 2 is new", str(found.advices[0].evidence)):
        assert words in page.text
        assert words in run.out


def test_explain_needs_no_attempts_and_never_overwrites_its_input(cli, tmp_path):
    found = cli("explain", SAMPLE, "--html", tmp_path / "r.html", "--json").json
    assert found["advices"][1]["says"].startswith("Otherwise, ")
    assert len(Page(tmp_path / "r.html").pictures) == 4
    (copy := tmp_path / "a.yaml").write_bytes(SAMPLE.read_bytes())
    assert cli("explain", copy, "--html", copy).code == 2
    assert copy.read_bytes() == SAMPLE.read_bytes()


@pytest.mark.parametrize("name", ["<script>alert(1)</script>", r"$\frac$"])
def test_an_objects_name_stays_text_in_one_to_three_dimensions(name, tmp_path):
    task = Task(name=name, workspace=Box(x=(0, 4), y=(0, 4), z=(0, 2)), objects={name: Object()})
    random, t = np.random.default_rng(0), np.arange(20.0)
    signals = [{each: random.uniform(0, 2, 20) for each in (*task.signals, "grip")} for _ in range(6)]
    motion = stl.parse(f"F[1,9] (`robot@{name}.x` > 0 and `robot@{name}.z` < 0.5) and G[2,4] grip > 0.1")
    tree = Node(motion, stl.parse(f"G[0,0.2] `{name}.y` > 0.1"), Leaf(True), Leaf(False))
    attempts = [Attempt(index, t, each, (-1) ** index) for index, each in enumerate(signals)]
    write_report(tmp_path / "r.html", AdviceSet(task, {"": tree}, notes={"": name}), attempts)
    page = Page(tmp_path / "r.html")
    assert "script" not in page.tags
    assert f"If the {name} starts" in page.text
    assert len(page.pictures) == 3
