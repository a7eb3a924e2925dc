"""The screen of a student who follows the teacher. A whole class asks for the same one at once."""

from dataclasses import replace
from functools import cache, partial
from threading import Lock

from orthofit.classroom.records import Member
from orthofit.components.blocks import Block, Chart
from orthofit.core.analysis import Progress
from orthofit.core.cache import get_or_compute
from orthofit.lessons.block_tree import filter_actions, map_blocks

from .classroom_pacing import get_locked_fields, is_action_unlocked, load_class_settings
from .panel import CONTROLS
from .screen import Screen

# In turn, the first request computes a step and the rest find it cached. Heavy work runs in the
# process pool, so the lock is never held for long.
_lock = Lock()


def fill_follower_screen(student: Member, screen: Screen, progress: Progress) -> None:
    """Fill `screen` without the controls and buttons that the teacher's pace locks."""

    def fill_copy() -> Screen:
        copy = replace(screen, messages=[])
        copy.fill(progress)
        _hide_locked_controls(copy)
        copy.slots = {name: map_blocks(each, _cache_figure) for name, each in copy.slots.items()}
        return copy

    # A student's own adjustments are not worth caching, and their file names must stay theirs.
    state = student.state
    is_common = screen.settings == load_class_settings(state.address)
    key = (state.data_token, student.version, state.address, repr(screen.card_options))
    with _lock:
        is_cacheable = is_common and not screen.files.list_upload_ids()
        filled = get_or_compute(key, 0, fill_copy) if is_cacheable else None
        if filled is None or filled.messages:  # a cached error may have been transient
            filled = fill_copy()
    screen.slots, screen.controls, screen.run = filled.slots.copy(), filled.controls, filled.run
    screen.messages += filled.messages


def _cache_figure(block: Block) -> Block:
    return replace(block, build=cache(block.build)) if isinstance(block, Chart) else block


def _hide_locked_controls(screen: Screen) -> None:
    locked = get_locked_fields(screen.settings)
    is_unlocked = partial(is_action_unlocked, locked_fields=locked)
    screen.slots = {name: filter_actions(each, is_unlocked) for name, each in screen.slots.items()}
    screen.messages = filter_actions(screen.messages, is_unlocked)
    screen.controls = {
        name: props
        for name, props in screen.controls.items()
        if CONTROLS[name].setting not in locked
    }
