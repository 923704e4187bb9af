import pytest
from synthetic_calls import make_call, shaper_counts
from synthetic_results import ResultsFolder

from curvecall_analysis._metrics.experiment import measure_experiment
from curvecall_analysis.format.manifest import LinkRecord


@pytest.mark.parametrize(("header_bytes", "too_much"), [(None, False), (42, False), (62, True)])
def test_a_link_is_overloaded_by_the_headers_that_its_shaper_counts(
    tmp_path, header_bytes, too_much
):
    call = make_call(link=shaper_counts() | {"header_bytes": header_bytes})
    rate_bps = 50 * 8 * (int(call.sent["wire_bytes"].max()) + 52)
    link = LinkRecord(
        down=f"rate {rate_bps}bit", up="", in_order=True, rate_bps=rate_bps, shaper="relay"
    )
    ResultsFolder(tmp_path).arm(call, link_record=link)
    assert (
        any("headers included" in note for note in measure_experiment([tmp_path]).all_notes)
        == too_much
    )
