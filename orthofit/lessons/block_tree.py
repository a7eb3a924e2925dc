"""Transformations of a view's blocks, for lessons and classes that adapt another page's view."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace

from orthofit.components.blocks import (
    Action,
    Block,
    Buttons,
    Chart,
    DataTable,
    Fold,
    Group,
    Heading,
    Text,
)


def map_blocks(blocks: Sequence[Block], transform: Callable[[Block], Block]) -> list[Block]:
    """Apply `transform` to each block that is not a container, at any depth."""

    def map_block(block: Block) -> Block:
        if isinstance(block, Group):
            return replace(block, blocks=map_blocks(block.blocks, transform))
        if isinstance(block, Fold):
            return replace(block, build=lambda: map_blocks(block.build(), transform))
        return transform(block)

    return [map_block(block) for block in blocks]


def filter_actions(blocks: Sequence[Block], is_allowed: Callable[[Action], bool]) -> list[Block]:
    """Remove the buttons for which `is_allowed` is false."""

    def filter_block(block: Block) -> Block:
        if isinstance(block, Buttons | Text) and block.actions:
            return replace(block, actions=list(filter(is_allowed, block.actions)))
        if isinstance(block, DataTable) and not all(map(is_allowed, block.actions)):
            return replace(block, actions=())
        return block

    return map_blocks(blocks, filter_block)


def select_cards(blocks: Sequence[Block], chart_ids: Container[str]) -> list[Block]:
    """In each grid of cards that holds one of `chart_ids`, keep only the cards that do."""

    def select_from_grid(block: Block) -> Block:
        if isinstance(block, Group) and "cards" in block.style.split():
            cards = [card for card in block.blocks if _has_chart(card, chart_ids)]
            return Group("selected-cards", cards) if cards else block
        return block

    return [select_from_grid(block) for block in blocks]


def move_charts_first(blocks: Sequence[Block], chart_ids: Container[str]) -> list[Block]:
    """Move each of the charts `chart_ids` to the front, with the heading just before it."""
    indices = [index for index, block in enumerate(blocks) if _has_chart(block, chart_ids)]
    headings = [index - 1 for index in indices if index and isinstance(blocks[index - 1], Heading)]
    promoted = {*indices, *headings}
    return [blocks[index] for index in sorted(range(len(blocks)), key=lambda i: i not in promoted)]


def _has_chart(block: Block, chart_ids: Container[str]) -> bool:
    if isinstance(block, Group):
        return any(_has_chart(child, chart_ids) for child in block.blocks)
    return isinstance(block, Chart) and block.id in chart_ids
