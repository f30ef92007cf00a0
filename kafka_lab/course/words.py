"""A course's glossary: its own words, over those of the lab."""

from kafka_lab.course.syllabus import Course
from kafka_lab.scenarios import documents
from kafka_lab.scenarios.documents import Misplaced
from kafka_lab.views import glossary

FILE = "glossary.yaml"


def own_words(course: Course) -> dict[str, str]:
    path = course.folder / FILE
    data = documents.read(path, "glossary", typed=()) if path.exists() else None
    with documents.naming_lines(path, data):
        if not isinstance(data, dict | None):
            raise Misplaced([], "a glossary has one `word: meaning` on each line.")
        for word, meaning in (data or {}).items():
            if not (isinstance(word, str) and isinstance(meaning, str) and meaning.strip()):
                raise Misplaced(
                    [word], f"{word} needs its meaning, as text. If the text has a colon, put it in quotes."
                )
    return {word: " ".join(meaning.split()) for word, meaning in (data or {}).items()}


def entries(course: Course, words: tuple[str, ...]) -> dict[str, str]:
    """With no word, all of them."""
    own = own_words(course)
    return {word: glossary.define(word, own) for word in words or (*own, *(term.word for term in glossary.terms()))}
