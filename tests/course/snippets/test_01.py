"""Lesson 01's Java consumer, and the error that the lesson quotes."""

import pytest
from course.snippets.blocks import on_page, snippet

pytestmark = pytest.mark.full

WAREHOUSE = """
    static final AtomicBoolean running = new AtomicBoolean(true);

    static class Warehouse {
        void ship(String item) {
            if (item.equals("bad")) throw new IllegalStateException();
            System.out.println(item);
            running.set(!item.equals("last"));
        }
    }
"""


@pytest.mark.parametrize("wait", ["Duration.ofSeconds(1)", "Duration.ZERO"], ids=["as printed", "empty first polls"])
def test_the_java_consumer_commits_only_what_it_has_shipped(kafka, run_java, wait):
    """A commit after an empty poll stores offset 0. With that offset, as with none, the group starts at "bad"."""
    kafka.topic("purchases", ["coffee", "last"])
    kafka.topic("broken", ["bad", "last"])
    statements = f"""
        var warehouse = new Warehouse();
        for (String topic : List.of("broken", "purchases")) {{
            try {{
                {snippet("01", "java-consumer").replacing("Duration.ofSeconds(1)", wait)}
            }} catch (IllegalStateException error) {{
                System.out.println("crashed");
            }}
        }}
    """
    assert run_java(statements, WAREHOUSE).lines == ["crashed", "coffee", "last"]
    assert kafka.committed("purchases", "warehouse") == {0: 2}
    assert kafka.consumer("broken", {"group.id": "warehouse"}).poll(60).value() == b"bad"


def test_a_misspelled_topic_gives_the_printed_error(kafka):
    error = kafka.consumer("purchsaes").poll(60).error()
    assert str(error) in [block.text for block in on_page("01")]
