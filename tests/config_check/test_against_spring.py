"""The check reads a team's files as Spring Boot does: the example service logs the same settings, given those files."""

import re
import subprocess
from functools import partial
from pathlib import Path

import pytest
from dotenv import dotenv_values

import kafka_lab as kl
from kafka_lab.errors import BadInput
from kafka_lab.runtime.ports import HOST, reserve_port
from kafka_lab.services import java

pytestmark = pytest.mark.full

SAMPLES = Path(__file__).with_name("spring")
SOURCES = [Path(java.__file__).parent / "examples/spring/BillingRepaired.java", SAMPLES / "StartProducer.java"]
PROFILES = {"profile-documents": "prod", "profile-files": "prod,eu", "profile-groups": "prod"}
ONLY_A_CONSUMER = {"address-and-group"}
REFUSED = {"placeholders": "Must set acks to all"}  # An empty transaction-id-prefix still turns transactions on.
ASSIGNORS = {"Range": "range", "CooperativeSticky": "cooperative-sticky"}
DECISIVE = {
    "producer": {"acks", "enable.idempotence", "retries"},
    "consumer": {"enable.auto.commit", "auto.offset.reset", "isolation.level"},
}


def run_service(sample, profile, scratch):
    """The clients log their settings before they connect, so they get an address at which nothing listens."""
    port, reservation = reserve_port()
    arguments = [f"--spring.kafka.bootstrap-servers={HOST}:{port}", "--billing.ledger=charged.txt"]
    arguments += [f"--spring.profiles.active={profile}"] if profile else []
    variables = {name: value for file in sample.glob("*.env") for name, value in dotenv_values(file).items()}
    with reservation:
        command = java.command("spring", [*map(str, SOURCES), *arguments], sample)
        service = subprocess.run(command, cwd=scratch, env=variables, capture_output=True, text=True, timeout=120)
    assert set(re.findall(r"\tbootstrap.servers = (.*)", service.stdout)) <= {f"[{HOST}:{port}]"}
    return service


def logged_by(service):
    assert service.returncode == 0, service.stdout + service.stderr
    dumps = re.findall(r"(Producer|Consumer)Config values: *\n((?:\t.*\n)+)", service.stdout)
    assert [role for role, _ in dumps] == ["Consumer", "Producer"], service.stdout
    return {
        f"{role.lower()}.{key}": value for role, dump in dumps for key, value in re.findall(r"\t(\S+) = (.*)", dump)
    }


def as_the_check_writes(key, value):
    if key == "producer.acks" and value == "-1":
        return "all"
    if key == "producer.transactional.id":
        # Spring numbers the producers that share a prefix, even an empty one.
        return "" if value == "null" else value.removesuffix("0") or "(set)"
    if key == "consumer.partition.assignment.strategy":
        return ",".join(ASSIGNORS[name] for name in re.findall(r"(\w+)Assignor", value))
    return value


@pytest.mark.parametrize("name", sorted(each.name for each in SAMPLES.iterdir() if each.is_dir()))
def test_the_check_reports_what_the_service_logs(name, tmp_path):
    sample, profile = SAMPLES / name, PROFILES.get(name)
    service = run_service(sample, profile, tmp_path)
    check = partial(kl.check, *sorted(sample.iterdir()), profile=profile, dry_run=True)
    if name in REFUSED:
        assert f"ConfigException: {REFUSED[name]}" in service.stdout
        with pytest.raises(BadInput, match="would not start"):
            check()
        return

    logged, settings = logged_by(service), check().settings

    assert [key for key, value in settings.items() if value is None] == []
    compared = {key: value for key, value in settings.items() if key in logged}
    roles = ["consumer"] if name in ONLY_A_CONSUMER else DECISIVE
    assert compared.keys() >= {f"{role}.{key}" for role in roles for key in DECISIVE[role]}
    assert compared == {key: as_the_check_writes(key, logged[key]) for key in compared}
