"""The score in Beat the fit."""

from orthofit.components.blocks import Action, Block, Buttons, Heading, LegendKey, Stats, Text
from orthofit.components.formatting import format_number

from .compute import Attempt
from .settings import GameSettings


def build_play_button(settings: GameSettings) -> Action:
    """Return the button that starts and ends the game."""
    return Action("Beat the fit", {"play": not settings.play}, pressed=settings.play)


def build_trial_key(attempt: Attempt, noun: str) -> LegendKey:
    """Return a legend entry with the score, which on a phone is far below the picture."""
    text = (
        f"your {noun}: {format_number(attempt.sse)} against the best {format_number(attempt.best)}"
    )
    return LegendKey("line", "player", text)


def describe_score(attempt: Attempt, noun: str, settings: GameSettings) -> list[Block]:
    """Return the player's score beside the best, with a hint."""
    if attempt.sse <= 1.005 * attempt.best:
        text = f"You have all but found it. No {noun} does better than the best one."
    elif attempt.sse <= 1.25 * attempt.best:
        text = f"Close: {attempt.sse / attempt.best - 1:.1%} above the best."
    else:
        ratio = (
            f"{format_number(attempt.sse / attempt.best, 3)} times the best. "
            if attempt.best
            else ""
        )
        text = f"{ratio}Move the sliders to shorten the segments."
    label = f"{'Hide' if settings.reveal else 'Reveal'} the best {noun}"
    return [
        Heading(f"Your {noun}"),
        Stats(
            [
                ("Your sum of squares", format_number(attempt.sse, 6)),
                ("Best possible", format_number(attempt.best, 6)),
            ]
        ),
        Text(text),
        Buttons([Action(label, {"reveal": not settings.reveal})]),
    ]
