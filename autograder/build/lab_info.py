"""Describe a lab to the grader."""

from collections.abc import Callable

from autograder.build.answer_names import AnswerNames
from autograder.build.cases import find_weak_questions
from autograder.build.files import Files, read_python_sources
from autograder.build.imports import find_preload_modules
from autograder.build.master import Master, find_answer_names
from autograder.build.otter_assign import AssignOutput, find_manual_blocks
from autograder.build.otter_config import OtterConfig
from autograder.build.requirements import find_undeclared_requirements
from autograder.course.paths import Course
from autograder.course.samples import get_code_sources
from autograder.models import LabInfo


def create_lab_info(
    course: Course,
    master: Master,
    config: OtterConfig,
    assigned: AssignOutput,
    packages: Files,
    answer_index: dict[str, AnswerNames],
    warn: Callable[[str], None],
) -> LabInfo:
    lab, points = master.path.stem, assigned.points
    stock_questions = [question for question in master.questions if question.is_stock]
    sources = [
        *get_code_sources(assigned.solved),
        *(test.decode() for test in assigned.all_tests.values()),
        *(test.cell.source for question in stock_questions for test in question.tests),
    ]
    for files in (config.files, config.student_files, *config.autograder_files.values()):
        sources += read_python_sources(files).values()
    modules = find_preload_modules(lab, sources, read_python_sources(packages))
    requirements = list(config.requirements)
    if stock_questions and (undeclared := find_undeclared_requirements(modules, requirements)):
        warn(
            f"{master.path.name}: the bundle will also install {', '.join(undeclared)}, which the "
            "lab imports but does not list under `requirements`"
        )
        requirements += undeclared
    manual_blocks, manual_contexts = find_manual_blocks(master, assigned.blank)
    return LabInfo(
        name=lab,
        title=master.title,
        points=points.questions,
        answers={name: entry.names for name, entry in answer_index.items()},
        blank_code="\n".join(get_code_sources(assigned.blank)),
        limits=course.settings.labs[lab].limits,
        visibility=course.settings.visibility,
        question_answers={
            q.name: q.bound_names if q.is_stock else find_answer_names(q) for q in master.questions
        },
        manual_questions=points.manual_questions,
        requirements=requirements,
        preload_modules=modules,
        case_points={
            name: {case.name: share for case, share in zip(cases, points.cases[name], strict=True)}
            for name, cases in assigned.cases.items()
        },
        all_or_nothing=[q.name for q in master.questions if q.config.get("all_or_nothing")],
        manual_blocks=manual_blocks,
        manual_contexts=manual_contexts,
        student_files=list(config.student_files),
        cell_prelude=config.render_cell_prelude(),
        stock_questions=[question.name for question in stock_questions],
        weak_questions=find_weak_questions(master, config),
    )
