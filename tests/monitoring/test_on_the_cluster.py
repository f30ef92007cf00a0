"""A real Prometheus on the real cluster. The lab is stopped afterwards, so that no other test is scraped."""

import json
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from ruamel.yaml import YAML
from terminal import as_json

import kafka_lab as kl
from kafka_lab.brokers.kafka.monitoring.prometheus import FILES
from kafka_lab.runner.plan import make_plan
from kafka_lab.runner.run import Run
from kafka_lab.runtime import processes
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.scenarios.model import Scenario
from kafka_lab.supervisor import client as supervisor

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def metrics():
    """On a cluster that is already up, with no node restarted."""
    supervisor.down()
    before = as_json("up")
    assert before["prometheus_url"] is None
    metrics = kl.start(metrics=True).metrics
    after = as_json("up", "--metrics")
    assert after["nodes"] == before["nodes"] and after["prometheus_url"] == metrics.url
    family = psutil.Process(after["supervisor_pid"]).children(recursive=True)
    listening = {one.laddr.ip for each in family if processes.is_alive(each) for one in each.net_connections()}
    assert listening <= {"127.0.0.1", "::ffff:127.0.0.1"}
    yield metrics
    supervisor.down()
    assert [each for each in family if processes.is_alive(each)] == []


def until(metrics, query):
    """Returns once the query has a result."""
    wait_until(query, lambda: metrics.query(query) or NotYet("it has none"), 120, interval=0.1)


def until_firing(metrics, *alerts):
    for alert in alerts:
        until(metrics, f'ALERTS{{alertname="{alert}", alertstate="firing"}}')
    return set(alerts)


def while_playing(metrics, steps, alert, **settings):
    """Holds the state that the steps lead to for as long as the alert takes. The wait after them is cut short."""
    scenario = Scenario.model_validate({"name": "alerting", "steps": steps, **settings})
    run = Run(make_plan(scenario))
    with ThreadPoolExecutor() as pool:
        playing = pool.submit(run.play)
        try:
            return until_firing(metrics, alert)
        finally:
            run.finish()
            playing.result()


def test_every_alert_fires(metrics):
    cluster, fired = kl.start(), set()
    until(metrics, "absent(ALERTS)")
    cluster.create_topic("strict", {"min.insync.replicas": 3})
    cluster.create_topic("lonely", {"replication.factor": 1, "partitions": 3})
    cluster.kill(2)
    fired |= until_firing(
        metrics,
        "KafkaBrokerDown",
        "KafkaUnderReplicatedPartitions",
        "KafkaUnderMinIsrPartitions",
        "KafkaOfflinePartitions",
    )
    cluster.heal()
    until(metrics, 'count(up{role="broker"} == 1) == 3')

    stopped = [{"send": 20}, {"wait": "caught-up"}, {"wait": "committed"}, {"stop": "consumer"}]
    manual = {"consumer": {"enable.auto.commit": False}}
    rising = [*stopped, {"send": {"count": 20_000, "rate": 100}}]
    fired |= while_playing(metrics, rising, "KafkaConsumerLagGrowing", **manual)
    overtaken = [*stopped, {"send": 20}, {"set": {"topic.retention.ms": 500}}, {"wait": {"elapsed": 60_000}}]
    fired |= while_playing(metrics, overtaken, "KafkaConsumerBehindLogStart", **manual)

    resent = [{"cut": {"link": "acks", "times": 1}}, {"send": {"count": 600, "rate": 5}}]
    until(metrics, 'absent(ALERTS{alertname="KafkaProducerRetries"})')
    fired |= while_playing(metrics, resent, "KafkaProducerRetries")

    for scenario, alert in (("ignored-errors", "KafkaProducerErrors"), ("shrunken-isr", "KafkaUncleanElection")):
        assert alert in metrics.alerts(kl.run(scenario))
        fired.add(alert)
    assert fired == {rule["alert"] for rule in YAML(typ="safe").load(FILES / "alerts.yml")["groups"][0]["rules"]}


def test_java_s_own_counters_are_exported(metrics):
    kl.run("lost-ack", client="java")
    kl.run("ignored-errors", client="java")
    until(metrics, 'kafka_producer_record_retry_total{client="java"} >= 10')
    until(metrics, 'kafka_producer_record_error_total{client="java"} == 5')


def test_a_silent_loss_raises_no_alert(metrics):
    until(metrics, "absent(ALERTS)")
    ((name, report, alerts),) = watched = metrics.watch("exit-without-flush")
    assert report.counts.lost > 0 and [alert for alert in alerts if "Producer" in alert or "Consumer" in alert] == []
    assert name in repr(watched) and f"{report.counts.lost} lost" in watched._repr_html_()


def test_every_panel_s_query_has_an_answer_and_a_run_is_plotted(metrics):
    report = kl.run("downstream-outage", claim="steady")
    lag, lost = (trace for trace in metrics.plot(report, "sum(kafka_consumergroup_lag)").data[:2])
    assert max(lag.y) > 0 and (lost.name, lost.y[-1]) == ("lost", 150)
    until(metrics, "sum(kafka_consumergroup_lag) == 0")
    for panel in json.loads((FILES / "grafana/dashboards/kafka.json").read_text())["panels"]:
        for target in panel.get("targets", ()):
            until(metrics, target["expr"].replace("$__rate_interval", "4s"))


def test_a_bad_query_gets_prometheus_s_reason(metrics, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:1")
    with pytest.raises(kl.BadInput, match=r"Prometheus refuses that query: .*parse error"):
        metrics.query("sum(")
    with pytest.raises(kl.BadInput, match="no single value"):
        metrics.query("up[5s]")
