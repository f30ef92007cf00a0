"""The built-in course, with its lessons by name."""

from kafka_lab.course import material, syllabus
from kafka_lab.course.progress import LessonRecord, ProgressFile

COURSE = syllabus.built_in()
LESSONS_FOLDER = COURSE.folder / syllabus.LESSONS
progress = ProgressFile(COURSE)


def material_of(lesson):
    return material.load(COURSE.find(lesson))


def record_of(lesson):
    return LessonRecord(progress, COURSE.find(lesson))
