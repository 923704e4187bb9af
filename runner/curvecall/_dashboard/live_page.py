"""The live page's whole life, which outlasts the calls so that it can tell of the report."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from .._common.errors import began_with_ctrl_c

if TYPE_CHECKING:
    from curvecall_analysis.format.manifest import Manifest
    from curvecall_analysis.progress import Progress

    from .dashboard import Dashboard
    from .server import PageServer


class LivePage(AbstractContextManager["LivePage"]):
    """It does nothing unless a run is watched."""

    def __init__(self) -> None:
        self._awaiting_report: tuple[PageServer, Dashboard] | None = None
        self._state_with_report: str | None = None

    @contextmanager
    def showing_the_calls(
        self, folder: Path, manifest: "Manifest", progress: "Progress", port: int
    ) -> Iterator["Dashboard"]:
        # Late, as they take a second.
        from .dashboard import Dashboard
        from .feed import Feed
        from .listening import listen

        feed = Feed()
        server = listen(feed, manifest, port)
        dashboard = Dashboard(feed, folder, manifest, progress)
        try:
            with server.serving(), dashboard.showing_the_run():
                yield dashboard
        except BaseException:
            server.server_close()
            raise
        self._awaiting_report = server, dashboard

    def report_is_written(self, *, has_failed: bool) -> None:
        self._state_with_report = "failed" if has_failed else "ready"

    def __exit__(
        self, _: type[BaseException] | None, error: BaseException | None, __: TracebackType | None
    ) -> None:
        if not self._awaiting_report:
            return
        server, dashboard = self._awaiting_report
        with server:
            dashboard.tell(self._state_after(error))
            server.serve_last_news()

    def _state_after(self, error: BaseException | None) -> str:
        if self._state_with_report:
            return self._state_with_report
        if error:
            return "report interrupted" if began_with_ctrl_c(error) else "report failed"
        return "handed over"
