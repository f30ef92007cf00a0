"""Who may use the routes, and what holds for all of them."""

import re
from concurrent.futures import ThreadPoolExecutor
from http.cookies import SimpleCookie

import pytest
from filelock import FileLock
from written_history import leader_dies

from kafka_lab.runner import histories
from kafka_lab.runtime import directories
from kafka_lab.server import cluster, lessons, runs
from kafka_lab.supervisor import client as supervisor

# Each with what it answers the owner in a lab with no cluster. `cluster/start` is tried where a cluster is wanted.
CALLS = {
    ("GET", "cluster"): 200,
    ("GET", "cluster/survey"): 200,
    ("POST", "cluster/start"): None,
    ("POST", "cluster/stop"): 200,
    ("POST", "cluster/heal"): 409,
    ("GET", "cluster/logs/1"): 404,
    ("POST", "cluster/nodes/1/kill"): 409,
    ("GET", "course"): 200,
    ("POST", "course/paths/interview"): 200,
    ("POST", "course/lessons/00-start-here/open"): 200,
    ("POST", "course/lessons/00-start-here/fresh"): 200,
    ("POST", "course/results?name=Ana"): 200,
    ("GET", "runs"): 200,
    ("DELETE", "runs/kept.jsonl"): 200,
    ("GET", "runs/gone.jsonl/replay"): 404,
    ("GET", "runs/kept.jsonl/against/gone.jsonl"): 404,
    ("GET", "replay"): 404,
}
CHANGES = [(method, route) for method, route in CALLS if method != "GET"]


@pytest.fixture(autouse=True)
def history(server):
    return leader_dies().save(histories.folder() / "kept.jsonl")


@pytest.fixture
def refused(server, history):
    def check(method, route, headers):
        reply = server.request(method, f"kafka-lab/{route}", headers)
        assert reply.status == 403
        assert history.exists() and not any(server.root.iterdir())
        assert not supervisor.status()["running"] and not (directories.home() / "progress.json").exists()
        return reply

    return check


@pytest.fixture(scope="module")
def browser(jupyter):
    """The headers of a page that has logged in: its cookies, and the XSRF token that only the page can read."""
    cookies = SimpleCookie()
    for reply in (jupyter.request("GET", "login", {}), jupyter.request("GET", "api/me")):
        for header in reply.headers.get_all("Set-Cookie"):
            cookies.load(header)
    line = "; ".join(f"{name}={cookie.coded_value}" for name, cookie in cookies.items())
    return {"Cookie": line, "X-XSRFToken": cookies["_xsrf"].value}


def test_the_calls_here_cover_every_route():
    methods = {"read": "GET", "act": "POST", "remove": "DELETE"}
    for pattern, handler in (*cluster.ROUTES, *lessons.ROUTES, *runs.ROUTES):
        tried = {method for method, route in CALLS if re.fullmatch(pattern, route.partition("?")[0])}
        assert tried == {method for name, method in methods.items() if hasattr(handler, name)}, pattern


@pytest.mark.parametrize(("method", "route"), CALLS)
def test_a_route_needs_credentials(refused, method, route):
    refused(method, route, {})
    refused(method, route, {"Authorization": "token wrong"})
    refused(method, route, {"Cookie": "_xsrf=abcd", "X-XSRFToken": "abcd"})


@pytest.mark.parametrize(("method", "route"), CHANGES)
def test_a_login_cookie_changes_nothing_without_the_xsrf_token(refused, browser, method, route):
    assert b"_xsrf" in refused(method, route, {"Cookie": browser["Cookie"]}).body
    assert b"XSRF" in refused(method, route, browser | {"X-XSRFToken": "abcd"}).body


@pytest.mark.parametrize(("method", "route"), CALLS)
def test_a_route_asks_jupyters_authorizer(server, refused, method, route):
    refused(method, route, server.credentials | {"Role": "stranger"})
    onlooker = server.credentials | {"Role": "onlooker"}
    if method == "GET":
        assert server.request(method, f"kafka-lab/{route}", onlooker).status == CALLS[method, route]
    else:
        refused(method, route, onlooker)


@pytest.mark.parametrize(("method", "route"), [call for call, status in CALLS.items() if status])
def test_a_page_that_has_logged_in_gets_json_that_is_never_cached(server, browser, method, route):
    reply = server.request(method, f"kafka-lab/{route}", browser)
    assert reply.status == CALLS[method, route]
    assert (reply.headers["Content-Type"], reply.headers["Cache-Control"]) == ("application/json", "no-store")


@pytest.mark.parametrize("route", [route for _, route in CHANGES])
def test_following_a_link_changes_nothing(server, route):
    assert server.refusal("GET", route, 405) == "Method Not Allowed"


def test_nothing_is_served_outside_the_base_url(server):
    assert server.request("GET", "/kafka-lab/cluster").status == 404


def test_polling_is_no_activity_to_jupyter(server):
    before = server.request("GET", "api/status").json["last_activity"]
    for route in ("cluster", "cluster/survey", "course"):
        server.ask("GET", route)
    assert server.request("GET", "api/status").json["last_activity"] == before


def test_jupyter_goes_on_serving_while_a_route_waits(server):
    with ThreadPoolExecutor(1) as pool:
        with FileLock(directories.home() / "progress.lock"):
            course = pool.submit(server.ask, "GET", "course")
            for _ in range(20):
                assert server.ask("GET", "cluster")["phase"] == "down"
            assert not course.done()
        assert course.result()["next"] == "00-start-here"
