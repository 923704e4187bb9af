import pytest


@pytest.fixture
def svg_only(monkeypatch):
    """Each plot is laid out and drawn once, as an SVG file, and not four times."""
    from drawing import left_empty

    from curvecall_analysis._plots import saving

    monkeypatch.setattr(saving, "PHONE_IN", saving.WIDTH_IN)
    with left_empty(r".*_.*\.(png|pdf)"):
        yield


@pytest.fixture
def draw_only(monkeypatch, svg_only):
    """Call it with the kinds of plot that the test reads."""
    from curvecall_analysis._plots import drawing, kinds

    every = kinds._KINDS

    def restrict(*names):
        monkeypatch.setattr(kinds, "_KINDS", [kind for kind in every if kind.name in names])
        if "overview" not in names:
            monkeypatch.setattr(drawing, "overview_of", lambda *_: {})

    return restrict
