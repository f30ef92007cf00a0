import re

import pytest

from kafka_lab.errors import BadInput
from kafka_lab.views.glossary import define, definitions, terms
from kafka_lab.views.scripts import FRONTEND


def test_a_word_is_found_in_any_case_and_form():
    assert define("Offsets") == define("offset")
    assert define("in sync") == define("ISR")
    assert define("acks") != define("ack")


def test_an_unknown_word_gets_the_nearest():
    with pytest.raises(BadInput, match="Did you mean idempotence"):
        define("idempotense")


def test_no_spelling_has_two_meanings():
    assert len(definitions()) == sum(1 + len(term.also) for term in terms())


def test_every_word_that_the_picture_defines_is_there():
    source = "".join(module.read_text() for module in FRONTEND.glob("*.js"))
    used = re.findall(r'view\.term\((?:[^()]*, )?"([^"]+)"\)', source)
    assert len(used) > 10
    assert set(used) <= set(definitions())
