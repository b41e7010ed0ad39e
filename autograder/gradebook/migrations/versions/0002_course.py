"""Create the tables of grades format 3. `legacy` imports databases of revision 0001."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "course",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("root", sa.Text(), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=False),
        sa.Column("counted_attempt", sa.Text(), nullable=False),
        sa.Column("percent_per_day", sa.Double(), nullable=False),
        sa.Column("grace_minutes", sa.Double(), nullable=False),
        sa.Column("slip_days", sa.Integer(), nullable=False),
        sa.Column("drop_lowest", sa.Integer(), nullable=False),
        sa.Column("letters", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_course")),
    )
    op.create_table(
        "labs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("directory", sa.Text(), nullable=True),
        sa.Column("info", sa.LargeBinary(), nullable=True),
        sa.Column("opens", sa.DateTime(), nullable=True),
        sa.Column("due", sa.DateTime(), nullable=True),
        sa.Column("closes", sa.DateTime(), nullable=True),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("platform_points", sa.Double(), nullable=True),
        sa.Column("extra_credit", sa.JSON(), nullable=False),
        sa.Column("last_decision_number", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("exported_revision", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_labs")),
        sa.UniqueConstraint("name", name=op.f("uq_labs_name")),
    )
    op.create_table(
        "students",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("section", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("conflict", sa.Text(), nullable=False),
        sa.Column("merged_into_id", sa.Integer(), nullable=True),
        sa.Column("canonical_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["canonical_id"],
            ["students.id"],
            name=op.f("fk_students_canonical_id"),
            ondelete="SET NULL",
        ),
        sa.ForeignKeyConstraint(
            ["merged_into_id"],
            ["students.id"],
            name=op.f("fk_students_merged_into_id"),
            ondelete="SET NULL",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_students")),
        sa.UniqueConstraint("key", name=op.f("uq_students_key")),
    )
    op.create_index(op.f("ix_students_canonical_id"), "students", ["canonical_id"], unique=False)
    op.create_index(
        op.f("ix_students_merged_into_id"), "students", ["merged_into_id"], unique=False
    )
    op.create_index(op.f("ix_students_status"), "students", ["status"], unique=False)
    op.create_table(
        "submissions",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_submissions")),
    )
    op.create_table(
        "attempts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("lab_id", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("uploaders", sa.JSON(), nullable=False),
        sa.Column("submitted_at", sa.String(), nullable=True),
        sa.Column("is_marked_late", sa.Boolean(), nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("download_name", sa.Text(), nullable=False),
        sa.Column("is_isolated", sa.Boolean(), nullable=False),
        sa.Column("is_group", sa.Boolean(), nullable=False),
        sa.Column("is_source_missing", sa.Boolean(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("content_digest", sa.Text(), nullable=False),
        sa.Column("submission_digest", sa.Text(), nullable=True),
        sa.Column("fixed_result", sa.LargeBinary(), nullable=True),
        sa.Column("extracted_questions", sa.JSON(), nullable=False),
        sa.Column("extracted_files", sa.JSON(), nullable=False),
        sa.Column("added_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lab_id"], ["labs.id"], name=op.f("fk_attempts_lab_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["submission_digest"],
            ["submissions.digest"],
            name=op.f("fk_attempts_submission_digest"),
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_attempts")),
    )
    op.create_index(
        op.f("ix_attempts_lab_id_platform"), "attempts", ["lab_id", "platform"], unique=False
    )
    op.create_index(
        op.f("ix_attempts_submission_digest"), "attempts", ["submission_digest"], unique=False
    )
    op.create_table(
        "cached_lab_values",
        sa.Column("lab_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lab_id"], ["labs.id"], name=op.f("fk_cached_lab_values_lab_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("lab_id", "name", name=op.f("pk_cached_lab_values")),
    )
    op.create_table(
        "cached_possible_duplicates",
        sa.Column("student_id", sa.Integer(), nullable=False),
        sa.Column("other_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["other_id"],
            ["students.id"],
            name=op.f("fk_cached_possible_duplicates_other_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["student_id"],
            ["students.id"],
            name=op.f("fk_cached_possible_duplicates_student_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint(
            "student_id", "other_id", name=op.f("pk_cached_possible_duplicates")
        ),
    )
    op.create_index(
        op.f("ix_cached_possible_duplicates_other_id"),
        "cached_possible_duplicates",
        ["other_id"],
        unique=False,
    )
    op.create_table(
        "cached_results",
        sa.Column("lab_id", sa.Integer(), nullable=False),
        sa.Column("result_key", sa.Text(), nullable=False),
        sa.Column("submission_digest", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lab_id"], ["labs.id"], name=op.f("fk_cached_results_lab_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["submission_digest"],
            ["submissions.digest"],
            name=op.f("fk_cached_results_submission_digest"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint(
            "lab_id", "result_key", "submission_digest", name=op.f("pk_cached_results")
        ),
    )
    op.create_index(
        op.f("ix_cached_results_submission_digest"),
        "cached_results",
        ["submission_digest"],
        unique=False,
    )
    op.create_table(
        "group_members",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("lab_name", sa.Text(), nullable=True),
        sa.Column("group_name", sa.Text(), nullable=False),
        sa.Column("student_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["student_id"],
            ["students.id"],
            name=op.f("fk_group_members_student_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_group_members")),
    )
    op.create_index(
        op.f("ix_group_members_student_id"), "group_members", ["student_id"], unique=False
    )
    op.create_table(
        "identifiers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("student_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("normalized_value", sa.Text(), nullable=False),
        sa.Column("lab_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["lab_id"], ["labs.id"], name=op.f("fk_identifiers_lab_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["student_id"],
            ["students.id"],
            name=op.f("fk_identifiers_student_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_identifiers")),
    )
    op.create_index(op.f("ix_identifiers_lab_id"), "identifiers", ["lab_id"], unique=False)
    op.create_index(
        op.f("ix_identifiers_normalized_value"), "identifiers", ["normalized_value"], unique=False
    )
    op.create_index(op.f("ix_identifiers_student_id"), "identifiers", ["student_id"], unique=False)
    op.create_table(
        "questions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("lab_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("signature", sa.Text(), nullable=False),
        sa.Column("is_active", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lab_id"], ["labs.id"], name=op.f("fk_questions_lab_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_questions")),
    )
    op.create_index(op.f("ix_questions_lab_id"), "questions", ["lab_id"], unique=False)
    op.create_table(
        "replaceable_grades",
        sa.Column("lab_id", sa.Integer(), nullable=False),
        sa.Column("identifier", sa.Text(), nullable=False),
        sa.Column("grade", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lab_id"], ["labs.id"], name=op.f("fk_replaceable_grades_lab_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint(
            "lab_id", "identifier", "grade", name=op.f("pk_replaceable_grades")
        ),
    )
    op.create_table(
        "score_changes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("lab_id", sa.Integer(), nullable=False),
        sa.Column("student_id", sa.Integer(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("question_scores", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lab_id"], ["labs.id"], name=op.f("fk_score_changes_lab_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["student_id"],
            ["students.id"],
            name=op.f("fk_score_changes_student_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_score_changes")),
    )
    op.create_index(
        op.f("ix_score_changes_student_id"), "score_changes", ["student_id"], unique=False
    )
    op.create_table(
        "worksheet_rows",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("lab_id", sa.Integer(), nullable=False),
        sa.Column("student_id", sa.Integer(), nullable=True),
        sa.Column("entry", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lab_id"], ["labs.id"], name=op.f("fk_worksheet_rows_lab_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["student_id"],
            ["students.id"],
            name=op.f("fk_worksheet_rows_student_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_worksheet_rows")),
    )
    op.create_index(op.f("ix_worksheet_rows_lab_id"), "worksheet_rows", ["lab_id"], unique=False)
    op.create_index(
        op.f("ix_worksheet_rows_student_id"), "worksheet_rows", ["student_id"], unique=False
    )
    op.create_table(
        "worksheets",
        sa.Column("lab_id", sa.Integer(), nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("header", sa.JSON(), nullable=False),
        sa.Column("grade_column", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lab_id"], ["labs.id"], name=op.f("fk_worksheets_lab_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("lab_id", name=op.f("pk_worksheets")),
    )
    op.create_table(
        "attempt_owners",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("attempt_id", sa.Integer(), nullable=False),
        sa.Column("student_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.id"],
            name=op.f("fk_attempt_owners_attempt_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["student_id"],
            ["students.id"],
            name=op.f("fk_attempt_owners_student_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_attempt_owners")),
    )
    op.create_index(
        op.f("ix_attempt_owners_attempt_id"), "attempt_owners", ["attempt_id"], unique=False
    )
    op.create_index(
        op.f("ix_attempt_owners_student_id"), "attempt_owners", ["student_id"], unique=False
    )
    op.create_table(
        "cached_answers",
        sa.Column("attempt_id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("behaviour", sa.Text(), nullable=False),
        sa.Column("code_digest", sa.Text(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("hint", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.id"],
            name=op.f("fk_cached_answers_attempt_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["question_id"],
            ["questions.id"],
            name=op.f("fk_cached_answers_question_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("attempt_id", "question_id", name=op.f("pk_cached_answers")),
    )
    op.create_index(
        op.f("ix_cached_answers_question_id"), "cached_answers", ["question_id"], unique=False
    )
    op.create_table(
        "cached_attempt_results",
        sa.Column("attempt_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("summary", sa.LargeBinary(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.id"],
            name=op.f("fk_cached_attempt_results_attempt_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("attempt_id", name=op.f("pk_cached_attempt_results")),
    )
    op.create_table(
        "cached_grades",
        sa.Column("student_id", sa.Integer(), nullable=False),
        sa.Column("lab_id", sa.Integer(), nullable=False),
        sa.Column("attempt_id", sa.Integer(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("is_flagged", sa.Boolean(), nullable=False),
        sa.Column("typed_id", sa.Text(), nullable=False),
        sa.Column("row", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.id"],
            name=op.f("fk_cached_grades_attempt_id"),
            ondelete="SET NULL",
        ),
        sa.ForeignKeyConstraint(
            ["lab_id"], ["labs.id"], name=op.f("fk_cached_grades_lab_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["student_id"],
            ["students.id"],
            name=op.f("fk_cached_grades_student_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("student_id", "lab_id", name=op.f("pk_cached_grades")),
    )
    op.create_index(
        op.f("ix_cached_grades_attempt_id"), "cached_grades", ["attempt_id"], unique=False
    )
    op.create_index(
        op.f("ix_cached_grades_lab_id_student_id_status_score_is_flagged"),
        "cached_grades",
        ["lab_id", "student_id", "status", "score", "is_flagged"],
        unique=False,
    )
    op.create_index(
        op.f("ix_cached_grades_lab_id_typed_id"),
        "cached_grades",
        ["lab_id", "typed_id"],
        unique=False,
    )
    op.create_table(
        "rubrics",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("base_points", sa.Double(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name=op.f("fk_rubrics_question_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rubrics")),
        sa.UniqueConstraint("question_id", name=op.f("uq_rubrics_question_id")),
    )
    op.create_table(
        "rules",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("behaviour", sa.Text(), nullable=False),
        sa.Column("code_digest", sa.Text(), nullable=True),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("points", sa.Double(), nullable=True),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("is_removed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name=op.f("fk_rules_question_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rules")),
    )
    op.create_index(op.f("ix_rules_question_id"), "rules", ["question_id"], unique=False)
    op.create_table(
        "decisions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("lab_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("student_id", sa.Integer(), nullable=True),
        sa.Column("target_student_id", sa.Integer(), nullable=True),
        sa.Column("attempt_id", sa.Integer(), nullable=True),
        sa.Column("question_id", sa.Integer(), nullable=True),
        sa.Column("rule_id", sa.Integer(), nullable=True),
        sa.Column("points", sa.Double(), nullable=True),
        sa.Column("due", sa.DateTime(), nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("max_points", sa.Double(), nullable=True),
        sa.Column("baseline_points", sa.Double(), nullable=True),
        sa.Column("newest_attempt_id", sa.Integer(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("undone_at", sa.DateTime(), nullable=True),
        sa.Column("undone_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["attempt_id"],
            ["attempts.id"],
            name=op.f("fk_decisions_attempt_id"),
            ondelete="SET NULL",
        ),
        sa.ForeignKeyConstraint(
            ["lab_id"], ["labs.id"], name=op.f("fk_decisions_lab_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["newest_attempt_id"],
            ["attempts.id"],
            name=op.f("fk_decisions_newest_attempt_id"),
            ondelete="SET NULL",
        ),
        sa.ForeignKeyConstraint(
            ["question_id"],
            ["questions.id"],
            name=op.f("fk_decisions_question_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["rule_id"], ["rules.id"], name=op.f("fk_decisions_rule_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["student_id"],
            ["students.id"],
            name=op.f("fk_decisions_student_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["target_student_id"],
            ["students.id"],
            name=op.f("fk_decisions_target_student_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_decisions")),
        sa.UniqueConstraint("lab_id", "number", name=op.f("uq_decisions_lab_id_number")),
    )
    op.create_index(op.f("ix_decisions_attempt_id"), "decisions", ["attempt_id"], unique=False)
    op.create_index(
        op.f("ix_decisions_newest_attempt_id"), "decisions", ["newest_attempt_id"], unique=False
    )
    op.create_index(op.f("ix_decisions_question_id"), "decisions", ["question_id"], unique=False)
    op.create_index(op.f("ix_decisions_rule_id"), "decisions", ["rule_id"], unique=False)
    op.create_index(op.f("ix_decisions_student_id"), "decisions", ["student_id"], unique=False)
    op.create_index(
        op.f("ix_decisions_target_student_id"), "decisions", ["target_student_id"], unique=False
    )
    op.create_table(
        "rubric_items",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("rubric_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("points", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rubric_id"],
            ["rubrics.id"],
            name=op.f("fk_rubric_items_rubric_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rubric_items")),
    )
    op.create_index(op.f("ix_rubric_items_rubric_id"), "rubric_items", ["rubric_id"], unique=False)
    op.create_table(
        "kept_scores",
        sa.Column("decision_id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("points", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["decision_id"],
            ["decisions.id"],
            name=op.f("fk_kept_scores_decision_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["question_id"],
            ["questions.id"],
            name=op.f("fk_kept_scores_question_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("decision_id", "question_id", name=op.f("pk_kept_scores")),
    )
    op.create_index(
        op.f("ix_kept_scores_question_id"), "kept_scores", ["question_id"], unique=False
    )
    op.create_table(
        "mark_items",
        sa.Column("decision_id", sa.Integer(), nullable=False),
        sa.Column("rubric_item_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["decision_id"],
            ["decisions.id"],
            name=op.f("fk_mark_items_decision_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["rubric_item_id"],
            ["rubric_items.id"],
            name=op.f("fk_mark_items_rubric_item_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("decision_id", "rubric_item_id", name=op.f("pk_mark_items")),
    )
    op.create_index(
        op.f("ix_mark_items_rubric_item_id"), "mark_items", ["rubric_item_id"], unique=False
    )
