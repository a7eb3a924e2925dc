"""The page's frame and its callbacks. Views fill the slots that it leaves."""

import re
from html import escape
from typing import Any

import orjson
from dash import ClientsideFunction, Dash, Input, Output, html
from flask import Response, abort

from orthofit.components.assets import compute_version, read_modules
from orthofit.data.limits import MAX_BYTES
from orthofit.data.store.uploads import Store
from orthofit.lessons.settings import PAGE_TITLES

from .jobs import run_request
from .panel import CONTROLS, build_panel, build_section, build_widgets
from .reading_controls import READING

IMMUTABLE = "public, max-age=31536000, immutable"
UNUSED_SCRIPT = re.compile(r'<script src="[^"]*/dash/(deps/polyfill|dash_table/)[^"]*"></script>')
EXPORTS = {
    "Rows with their results": {"export:csv": "CSV", "export:xlsx": "Excel"},
    "Figures": {"image:png": "PNG", "image:svg": "SVG (2-D)"},
    "Offline report": {"export:report": "HTML"},
    "Script that repeats the fit": {
        "export:python": "Python",
        "export:r": "R",
        "export:matlab": "MATLAB",
    },
}
# The file input is here because Dash has no plain one, and dcc.Upload sends base64 in JSON.
INDEX = """<!DOCTYPE html>
<html lang="en" data-root="{root}" data-limit="{limit}">
<head>{{%metas%}}<title>{{%title%}}</title>
<link rel="icon" href="{root}assets/icon.svg">{{%css%}}
<script async id="plotly-js" src="{root}{plotly}"></script>{modules}</head>
<body>{{%app_entry%}}
<input type="file" id="file" aria-label="Data file" hidden>
<noscript>Orthofit needs JavaScript.</noscript>
<footer><script type="application/json" id="widgets">{widgets}</script>
{{%config%}}{{%scripts%}}{{%renderer%}}</footer></body>
</html>"""


def _build_button(label: str, action: str, **props: Any) -> html.Button:
    props["data-do"] = action
    return html.Button(label, type="button", **props)


def _build_aria_label(label: str) -> dict[str, Any]:
    return {"aria-label": label}


def _build_popup(label: str, name: str, *children: Any) -> html.Details:
    return html.Details([html.Summary(label), html.Div(list(children))], className="popup", id=name)


def _build_header(root: str, public: str) -> html.Header:
    links = [
        html.A(
            title,
            href=root if page == "fit" else root + page,
            **dict[str, Any]({"data-page": page}),
        )
        for page, title in PAGE_TITLES.items()
    ]
    exports = [
        html.Div([html.H2(title), *(_build_button(label, do) for do, label in kinds.items())])
        for title, kinds in EXPORTS.items()
    ]
    exports.insert(1, html.Div(id="sheets"))
    address = [
        html.H2("The class's address"),
        html.Img(src=f"{root}qr.svg", alt=f"QR code for {public}"),
        html.P(public, id="public"),
    ]
    tools = [
        html.Button("Start class", id="start-class", type="button"),
        _build_popup("Join", "join", html.Div(id="class-join"), *(address if public else [])),
        _build_button("Copy link", "link"),
        _build_popup("Export", "export", *exports),
        _build_button("Controls", "controls", id="tuck"),
        _build_button("Present", "present"),
        _build_button(
            "◐",
            "theme",
            title="Light or dark",
            **_build_aria_label("Switch between light and dark"),
        ),
    ]
    brand = html.H1([html.Span(className="mark"), "Orthofit"])
    return html.Header(
        [brand, html.Nav(links, **_build_aria_label("Pages")), html.Div(tools, className="buttons")]
    )


def _build_layout(root: str, public: str) -> html.Div:
    middle = [
        html.Div(
            id="progress",
            hidden=True,
            children=[
                html.Span(),
                html.Progress(**_build_aria_label("Progress")),
                html.Button("Cancel", type="button"),
            ],
        ),
        html.Div(
            [html.Div(id="message", role="alert"), html.Div(id="notice", role="status")],
            id="alerts",
        ),
        build_section(READING),
        html.Div(id="stage", tabIndex=0, role="group", **_build_aria_label("Picture")),
    ]
    main = [
        html.Section(build_panel(), id="controls", **_build_aria_label("Controls")),
        html.Div(middle, id="middle"),
        html.Section(
            [
                html.Div(id="lesson", **dict[str, Any]({"aria-live": "polite"})),
                html.Div(id="summary"),
            ],
            id="results",
            tabIndex=0,
            **_build_aria_label("Results"),
        ),
    ]
    classroom = html.Section(id="classroom", **_build_aria_label("Class"))
    return html.Div([_build_header(root, public), classroom, html.Main(main)], id="page")


def _install_modules(app: Dash) -> str:
    """Serve the ES modules, and return their script elements.

    Dash would add a query to each module's address, so that importing it made a second instance.
    With the version in the path instead, relative imports share it and can be cached for good.
    """
    modules = read_modules()
    version = compute_version(*modules.values())
    app.config.assets_ignore = r"\.m?js$"

    @app.server.get("/modules/<requested_version>/<name>")
    def get_module(requested_version: str, name: str) -> Response:
        if name not in modules:
            abort(404)
        caching = IMMUTABLE if requested_version == version else "no-store"
        return Response(
            modules[name], mimetype="text/javascript", headers={"Cache-Control": caching}
        )

    directory = escape(f"{app.config.requests_pathname_prefix}modules/{version}")
    return "".join(f'<script type="module" src="{directory}/{name}"></script>' for name in modules)


def _drop_unused_scripts(app: Dash) -> None:
    """Drop Dash's polyfill and data table, which delay the first picture by about 150 ms."""
    interpolate = app.interpolate_index

    def interpolate_index(scripts: str, **parts: str) -> str:
        return interpolate(scripts=UNUSED_SCRIPT.sub("", scripts), **parts)

    app.interpolate_index = interpolate_index  # type: ignore[method-assign, assignment]


def _serialize_widgets() -> str:
    """Return the components of every control as JSON that is safe inside a script element."""
    widgets = {name: build_widgets(control) for name, control in CONTROLS.items()}
    text = orjson.dumps(widgets, lambda component: component.to_plotly_json()).decode()
    return text.replace("<", "\\u003c").replace("%", "\\u0025")


def install_page(app: Dash, store: Store, public: str, plotly: str) -> None:
    """Give `app` its page, its modules and its callbacks.

    Parameters
    ----------
    app : Dash
    store : Store
        The uploads that requests refer to.
    public : str
        The address at which other devices reach the site, or empty on loopback.
    plotly : str
        The path of plotly.js, relative to the site's root.
    """
    root = app.config.requests_pathname_prefix
    app.index_string = INDEX.format(
        root=escape(root),
        limit=MAX_BYTES,
        plotly=plotly,
        modules=_install_modules(app),
        widgets=_serialize_widgets(),
    )
    _drop_unused_scripts(app)
    app.renderer = ""  # main.mjs starts it, once the clientside callback exists
    app.config.suppress_callback_exceptions = True  # controls are mounted when first needed
    app.layout = _build_layout(root, public)

    for name in CONTROLS:
        handler = ClientsideFunction("orthofit", "handleEdit")
        app.clientside_callback(handler, Input(name, "value"), prevent_initial_call=True)

    # connection.mjs posts to this callback itself, so its two components are not in the layout.
    @app.callback(Output("reply", "data"), Input("request", "data"), prevent_initial_call=True)
    def handle_callback(request: dict[str, Any] | None) -> dict[str, Any]:
        return run_request(request or {}, store)
