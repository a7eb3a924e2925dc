"""The page's one request and its reply: an address and gestures in, everything on screen out."""

import logging
from collections.abc import Mapping
from typing import Any

from orthofit.components.blocks import Text
from orthofit.components.controls import Props, build_options
from orthofit.components.markup import Renderer
from orthofit.data.store.uploads import Store
from orthofit.errors import CancelledError, OrthofitError
from orthofit.lessons.settings import PAGE_TITLES, PageSettings

from .classroom import apply_changes, fill_screen
from .classroom_session import ClassSession
from .files import TabFiles
from .navigation import get_address, load_settings
from .panel import CONTROLS
from .progress import track_progress
from .screen import Screen

MAX_CHANGES = 200
MAX_LINK_ERRORS = 5


def handle_request(request: Mapping[str, Any], store: Store) -> dict[str, Any]:
    """Answer one request. Only uploads, classes and cached results outlast it."""
    try:
        settings, errors = load_settings(str(request.get("address", "")))
        screen = Screen(settings, TabFiles.from_state(store, request.get("files") or {}))
        screen.messages += [
            Text(f"In this link, {error} Its default is used instead.", "error")
            for error in errors[:MAX_LINK_ERRORS]
        ]
        session = ClassSession.from_state(store, request.get("classroom"))
        apply_changes(session, screen, request.get("changes", [])[:MAX_CHANGES])
        with track_progress(store, request.get("job"), request.get("cancel")) as progress:
            fill_screen(session, screen, progress)
        reply = _build_reply(screen) | {"classroom": session.to_state()}
    except CancelledError:
        reply = {"failure": "That calculation was stopped."}
    except OrthofitError as error:
        reply = {"failure": str(error)}
    except Exception:
        # The page waits for a reply, so an unexpected exception must produce one too.
        logging.getLogger("orthofit").exception("A request failed")
        reply = {"failure": "The server could not do that. Try other settings, or reload the page."}
    return reply | {"job": request.get("job")}


def _build_reply(screen: Screen) -> dict[str, Any]:
    settings, files, renderer = screen.settings, screen.files, Renderer(screen.settings.open)
    slots = {name: renderer.render(blocks) for name, blocks in screen.slots.items()}
    if screen.messages or not screen.keeps_messages:
        slots["message"] = renderer.render(screen.messages)
    address = get_address(settings)
    link: str | None = address
    file_key = settings.shared
    if settings.data == "file" and not settings.shared:
        link = get_address(settings.with_updates(shared=files.token)) if files.token else None
        file_key = files.upload
    source = settings.with_resolved_source()
    return {
        "address": address,
        "link": link,
        "title": f"{PAGE_TITLES[settings.page]} · Orthofit",
        "page": settings.page,
        "view": "index" if settings.is_lesson_index else settings.view_name,
        "slots": slots,
        "figures": renderer.figures,
        "controls": {
            name: _build_props(name, props, source)
            for name, props in screen.controls.items()
            if props is not None
        },
        "files": files.to_state(),
        "open": settings.open,
        "camera": settings.camera,
        "look": settings.look,
        # The camera goes to `look` on a new step, or on new data if the user has not moved it.
        "step": [settings.lesson, settings.step, settings.look],
        "data": [source.data, source.example, file_key],
    }


def _build_props(name: str, overrides: Props, settings: PageSettings) -> Props:
    control = CONTROLS[name]
    props = overrides.copy()
    if "value" not in props:
        props["value"] = control.get_value(settings)
    if control.kind == "number":  # as text, which is what the box sends back
        props["value"] = "" if props["value"] is None else str(props["value"]).removesuffix(".0")
    if props.get("options") and isinstance(props["options"][0], str):
        props["options"] = build_options(props["options"])
    return props
