import pytest


@pytest.fixture
def draw_only(monkeypatch):
    """Call it with the kinds of plot that the test reads, as each takes half a second to draw."""
    from curvecall_analysis._plots import kinds

    def restrict(*names):
        monkeypatch.setattr(kinds, "_KINDS", [kind for kind in kinds._KINDS if kind.name in names])

    return restrict
