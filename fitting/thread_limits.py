"""How many cores the linear algebra of a job may use."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

_MIN_PARALLEL_RANK = 200  # rank above which a factorisation gains from a second core


@cache
def _get_controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def limit_threads(rank: int) -> AbstractContextManager[object]:
    """Keep many small factorisations on one core.

    Threads gain nothing on them, and stall at every step while another library's threads still
    spin, as SciPy's do for a tenth of a second after each call.
    """
    return (
        _get_controller().limit(limits=1, user_api="blas")
        if rank <= _MIN_PARALLEL_RANK
        else nullcontext()
    )
