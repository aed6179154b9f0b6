"""A venue that release 1 imported keeps matching what it matched, on old devices and new."""

import subprocess

from infra.harness.operator import Operator
from tests.release.releases import NEW, OLD

SHORT, WHOLE, LONE = "c:80:63:0:aa:5", "0c:80:63:00:aa:05", "c:80:63:1:bb:6"
UUID = "e2c56db5-dffb-48d2-b060-d0f5a71096e0"
PLACES = {SHORT: 0, WHOLE: 10, LONE: 20, UUID: 30}


def test_short_bssids_and_bare_uuids_outlast_an_upgrade_and_an_import(embedded, tmp_path):
    rows = "".join(f"{name},1,2,-40,{x},0\n" for name, x in PLACES.items())
    (survey := tmp_path / "survey.csv").write_text("uuid,major,minor,rssi,x,y\n" + rows)
    with Operator(embedded) as operator:
        remote = ["--url", operator.deployment.url, "--key", operator.key]
        old, new = OLD.app(operator), NEW.app(operator, "new")

        def x_of(app, name):
            return app("client.venue('hall').locate(scan).x", scan={name: -40})

        for release in (OLD, NEW):
            command = [*release.program, "venue", "import", "hall", survey, "-k", "1", *remote]
            subprocess.run(command, check=True)
            for app in (old, new):
                assert {name: x_of(app, name) for name in PLACES} == PLACES
            assert x_of(new, "0c:80:63:01:bb:06") == PLACES[LONE]
