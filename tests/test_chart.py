"""The chart, before a real API server. `make test-cluster` runs its pods."""

import re
from contextlib import ExitStack

import pytest
import yaml
from veilway_platform.jobs import Lane
from veilway_platform.settings import Settings, load_settings

from infra.cluster.control import CHART, Cluster, start_api_server
from infra.stack.process import HOST
from infra.tools import ROOT

CRDS = ROOT.parent / "shared/data/crds"
EXAMPLES = sorted((CHART / "examples").glob("*.yaml"))
PRODUCTION = f"--values={CHART}/examples/production.yaml"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        directory = tmp_path_factory.mktemp("cluster")
        cluster = Cluster(
            start_api_server(stack, directory, HOST, "--endpoint-reconciler-type=none"), "veilway"
        )
        cluster.create_namespace()
        # No controller runs here to make it.
        cluster.kubectl("create", "serviceaccount", "default")
        if CRDS.exists():
            cluster.kubectl("create", "-f", CRDS)
            cluster.kubectl("wait", "--for=condition=Established", "crd", "--all")
        yield cluster


def render(cluster, *flags):
    return cluster.helm("template", "veilway", CHART, *flags)


def objects(cluster, kind, *flags):
    found = (
        one for one in yaml.safe_load_all(render(cluster, *flags)) if one and one["kind"] == kind
    )
    return {one["metadata"]["name"].removeprefix("veilway-"): one for one in found}


def variables(deployment):
    return {
        one["name"]: one.get("value")
        for one in deployment["spec"]["template"]["spec"]["containers"][0]["env"]
    }


@pytest.mark.parametrize("values", [CHART / "values.yaml", *EXAMPLES], ids=lambda path: path.stem)
def test_the_api_server_accepts_each_example_under_the_restricted_profile(cluster, values):
    if values.stem == "production" and not CRDS.exists():
        pytest.skip("the CRDs in ../shared are absent")
    manifest = render(cluster, f"--values={values}")
    checked = ["create", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f", "-"]
    assert "deployment.apps/veilway-gateway created" in cluster.kubectl(*checked, given=manifest)
    for spoilt, complaint in [
        ("runAsNonRoot: false", "restricted"),
        ("runAsNonRot: true", "unknown field"),
    ]:
        with pytest.raises(RuntimeError, match=complaint):
            cluster.kubectl(*checked, given=manifest.replace("runAsNonRoot: true", spoilt))


@pytest.mark.parametrize(
    ("values", "fix"),
    [
        ("postgresql.bundled=false", "set postgresql.url.secret"),
        ("redis.url.secret=mine", "also set redis.bundled=false"),
        ("kafka.bundled=false", "set kafka.servers"),
        ("kafka.bundled=false,kafka.servers=a:1,kafka.protocol=SASL_SSL", "set kafka.username"),
        ("workers.quick.minReplicas=13", "raise workers.quick.maxReplicas"),
        ("workers.quick.maxReplica=3", "'maxReplica' not allowed"),
        ("autoscaling.mode=lag", "must be one of 'auto', 'keda'"),
        ("settings.STOCK_DAY=3", "Use one of: .*STOCK_DAYS"),
        ("ingress.enabled=true", "set ingress.host"),
        ("httpRoute.enabled=true", "set httpRoute.parentRefs"),
        ("grafana.bundled=true", "set prometheus.bundled=true"),
        ("edges.bikes.config=x", "missing property 'secret'"),
    ],
)
def test_bad_values_are_refused_with_the_fix(cluster, values, fix):
    with pytest.raises(RuntimeError, match=fix):
        render(cluster, "--set", values)


def test_secrets_outlast_an_upgrade_and_a_new_install(cluster):
    cluster.helm("install", "veilway-b", CHART, "--no-hooks")
    first = cluster.get("secret", "veilway-b")["data"]
    cluster.helm("upgrade", "veilway-b", CHART, "--no-hooks", "--set", "gateway.replicas=1")
    cluster.helm("uninstall", "veilway-b")
    cluster.helm("install", "veilway-b", CHART, "--no-hooks")
    assert cluster.get("secret", "veilway-b")["data"] == first and len(set(first.values())) == 6


def test_workers_scale_on_their_own_topics_with_enough_partitions(cluster):
    assert objects(cluster, "HorizontalPodAutoscaler").keys() == set(Lane)
    scaled = objects(
        cluster, "ScaledObject", "--api-versions=keda.sh/v1alpha1", "--set=settings.NAMESPACE=eu"
    )
    assert {
        name: one["spec"]["triggers"][0]["metadata"]["consumerGroup"]
        for name, one in scaled.items()
    } == {lane: f"eu.{lane}" for lane in Lane}
    assert (
        variables(objects(cluster, "Job", PRODUCTION, "--is-upgrade")["migrate"])[
            "VEILWAY_KAFKA_PARTITIONS"
        ]
        == "24"
    )


def test_the_platform_takes_every_setting_that_the_chart_gives_or_allows(cluster, monkeypatch):
    for name, value in variables(objects(cluster, "Deployment", PRODUCTION)["gateway"]).items():
        if value and name.startswith("VEILWAY_") and not name.endswith("_FILE"):
            monkeypatch.setenv(name, value)
    secrets = {
        "master_key": "m" * 32,
        "kafka_password": "p",
        "database_url": "postgresql://a",
        "redis_url": "redis://a",
    }
    assert load_settings(**secrets).fixes_per_venue == 10_000_000
    allowed = re.findall(
        r'"([A-Z_]+)"',
        re.search(r"\$known := .*", (CHART / "templates/checks.yaml").read_text())[0],
    )
    assert allowed and {name.lower() for name in allowed} <= Settings.model_fields.keys()


def test_a_mirror_replaces_every_registry(cluster):
    manifest = render(
        cluster,
        f"--values={CHART}/examples/monitored.yaml",
        "--set=imageRegistry=mirror.test,image.repository=mirror.test/ours",
    )
    images = set(re.findall(r'image: "(.*)"', manifest))
    assert len(images) == 6 and all(image.startswith("mirror.test/") for image in images)
