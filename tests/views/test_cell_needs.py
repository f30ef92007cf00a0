import pytest

from kafka_lab.views.cell_needs import CELLS_ABOVE, needs


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("import kafka_lab as kl\nkl.playground(app={'rate': len('abc')})", ""),
        ("from kafka_lab import playground\nawait_me = playground()\nawait await_me", ""),
        ("from kafka_lab import *\nplayground()", CELLS_ABOVE),
        ("kl.playground()", "import kafka_lab as kl"),
        ("def mine(consumer, process):\n    process(consumer)\nlesson.check('a', mine, kl)", "lesson = Lesson(…)"),
        ("def mine(consumer):\n    return [helper(each) for each in consumer]\nkl.playground(mine)", CELLS_ABOVE),
        ("view", CELLS_ABOVE),
    ],
)
def test_what_a_cell_needs_in_a_new_kernel(code, wanted):
    assert needs(code) == wanted
