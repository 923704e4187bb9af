"""Relates the server's clock to the client's, with a bound on the error."""

from dataclasses import dataclass, replace

import numpy as np

from .._arrays import Floats, Ints, Rows, column, elapsed_ms
from .._errors import UnusableTrialError
from ..format.files import PROBES

MAX_DRIFT_MS_PER_S = 0.5  # 500 ppm, the most by which NTP slews a clock
_ROUNDING_MS = 2e-6  # each limit is the difference of two readings in whole nanoseconds


@dataclass(frozen=True)
class ClockMap:
    """Client time minus server time, each counted from its own origin, as a straight line."""

    server_origin_ns: int = 0
    client_origin_ns: int = 0
    offset_ms: float = 0.0
    drift_ms_per_s: float = 0.0
    bound_ms: float = 0.0
    slack_ms: float = 0.0  # how far the probes contradict every straight line

    def one_way_ms(self, server_ns: Ints, client_ns: Ints) -> Floats:
        server_elapsed_ns = server_ns - self.server_origin_ns
        uncorrected_ms = elapsed_ms(server_elapsed_ns, client_ns - self.client_origin_ns)
        return uncorrected_ms - self.offset_ms - self.drift_ms_per_s * server_elapsed_ns / 1e9

    def since_ms(self, server_ns: int, client_ns: Ints) -> Floats:
        """From one moment to others that may be much later, as the server's clock counts."""
        ms = self.one_way_ms(np.full_like(client_ns, server_ns), client_ns)
        return ms / (1 + self.drift_ms_per_s / 1000)

    def reversed(self) -> "ClockMap":
        """For a stream from the client, in which the two ends change places."""
        rate = 1 + self.drift_ms_per_s / 1000
        return replace(
            self,
            server_origin_ns=self.client_origin_ns,
            client_origin_ns=self.server_origin_ns,
            offset_ms=-self.offset_ms / rate,
            drift_ms_per_s=-self.drift_ms_per_s / rate,
        )


SHARED_CLOCK = ClockMap()


def fit_clock(probes: Rows, start_ns: int, end_ns: int) -> ClockMap:
    """Fits the call that lasts from `start_ns` to `end_ns` on the server's clock."""
    from scipy.optimize import linprog  # late, as only two hosts need it

    if not len(probes):
        raise UnusableTrialError(f"the hosts have different clocks, and {PROBES} has no probe")
    client_send_ns = column(probes, "client_send_ns")
    server_receive_ns = column(probes, "server_receive_ns")
    # Origins that roughly coincide keep the solver's numbers small.
    client_origin_ns = int(client_send_ns[0]) - (int(server_receive_ns[0]) - start_ns)
    client_send = elapsed_ms(client_origin_ns, client_send_ns)
    server_receive = elapsed_ms(start_ns, server_receive_ns)
    server_send = elapsed_ms(start_ns, column(probes, "server_send_ns"))
    client_receive = elapsed_ms(client_origin_ns, column(probes, "client_receive_ns"))

    # Nothing arrives before it left, so probes bound the offset below, and replies above.
    ones = np.ones(len(probes))
    floors = np.column_stack([-ones, -server_receive / 1000, -ones])
    caps = np.column_stack([ones, server_send / 1000, -ones])
    limits = np.concatenate([server_receive - client_send, client_receive - server_send])

    def minimum(objective: tuple[float, float, float], max_slack_ms: float | None) -> float:
        """The unknowns are the offset in ms, the drift in ms/s and the slack in ms."""
        bounds = [(None, None), (-MAX_DRIFT_MS_PER_S, MAX_DRIFT_MS_PER_S), (0, max_slack_ms)]
        result = linprog(objective, A_ub=np.vstack([floors, caps]), b_ub=limits, bounds=bounds)
        if not result.success or result.fun is None:
            raise UnusableTrialError(f"{PROBES} gives no clock offset ({result.message})")
        return float(result.fun)

    slack_ms = max(0.0, minimum((0, 0, 1), max_slack_ms=None))

    def offset_at(time_s: float) -> tuple[float, float]:
        """The middle of the feasible offsets, and half their range."""
        lowest = minimum((1, time_s, 0), slack_ms + _ROUNDING_MS)
        highest = -minimum((-1, -time_s, 0), slack_ms + _ROUNDING_MS)
        return (lowest + highest) / 2, (highest - lowest) / 2

    call_s = (end_ns - start_ns) / 1e9
    at_start, start_bound = offset_at(0.0)
    at_end, end_bound = offset_at(call_s)
    return ClockMap(
        server_origin_ns=start_ns,
        client_origin_ns=client_origin_ns,
        offset_ms=at_start,
        drift_ms_per_s=(at_end - at_start) / call_s if call_s else 0.0,
        # The error is linear in time, so it is largest at one of the ends.
        bound_ms=max(start_bound, end_bound) + slack_ms,
        slack_ms=slack_ms,
    )
