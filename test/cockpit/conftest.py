import shutil

import pytest
from virtual_screen import virtual_screen

from tandem import stl
from tandem.advice import AdviceSet, Leaf, Node, write_advice
from tandem_sim.share import find_task

AT_THE_SHELF = (
    "F[0,14] G[0,8] (robot@bottle.x > 0.5 and robot@bottle.x < 0.95 and robot@bottle.y > -0.3 and robot@bottle.y < 0.3)"
)


@pytest.fixture
def advice_file(tmp_path):
    """Advice for `fetch` that drives to the shelf and would stay there, so the operator must take over to grasp."""
    tree = Node(stl.parse(AT_THE_SHELF), stl.TRUE, Leaf(True), Leaf(False))
    write_advice(tmp_path / "shelf.yaml", AdviceSet(find_task("fetch"), {"": tree}))
    return tmp_path / "shelf.yaml"


@pytest.fixture
def no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def xvfb(monkeypatch, no_display):
    """A screen of this test's own, as DISPLAY."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    with virtual_screen() as display:
        monkeypatch.setenv("DISPLAY", display)
        monkeypatch.delenv("SDL_VIDEODRIVER", raising=False)
        yield
