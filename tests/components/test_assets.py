import re

from orthofit.components.assets import PLOTLY_PATH, TRACE_TYPES, build_bundle
from orthofit.export.templating import TEMPLATE_DIRECTORY


def test_the_reports_bundle_defines_each_module_before_its_use():
    bundle = build_bundle(TEMPLATE_DIRECTORY / "report.mjs")
    assert not re.search(r"^(import|export)\b|</script", bundle, re.MULTILINE)
    exports = {}
    for name, body, names in re.findall(
        r'^modules\["(.+?)"\] = (.*?)^return \{(.*?)\};', bundle, re.MULTILINE | re.DOTALL
    ):
        for imported, source in re.findall(r'const \{(.*)\} = modules\["(.+)"\]', body):
            assert set(imported.split(", ")) <= exports[source]
        exports[name] = set(names.split(", "))
    assert "charts.mjs" in exports and "connection.mjs" not in exports


def test_the_plotly_build_has_the_listed_trace_types():
    modules = re.findall(r'moduleType:"trace",name:"(\w+)"', PLOTLY_PATH.read_text("utf-8"))
    assert set(modules) == TRACE_TYPES


def test_the_page_loads_its_modules_from_a_versioned_path(client):
    paths = re.findall(r'<script type="module" src="([^"]+)"', client.get("/").text)
    assert paths[-1].endswith("/main.mjs") and len(paths) == len(set(paths))
    response = client.get(paths[0])
    assert response.mimetype == "text/javascript" and response.cache_control.immutable
    assert client.get("/modules/older/main.mjs").cache_control.no_store
    assert client.get("/modules/older/missing.mjs").status_code == 404
