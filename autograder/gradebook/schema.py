"""The tables of `gradebook.sqlite`. A `data` column holds one record, as JSON unless stated."""

from sqlalchemy import Column, ForeignKey, Integer, LargeBinary, MetaData, Table, Text

REVISION = "0001"  # the newest revision in migrations/versions

metadata = MetaData()

documents = Table(
    "documents",
    metadata,
    Column("name", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)
identities = Table(
    "identities",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)
attempts = Table(
    "attempts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("identity_id", ForeignKey("identities.id"), nullable=False, index=True),
    Column("data", LargeBinary, nullable=False),
)
submissions = Table(
    "submissions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),  # compressed MessagePack
)
# A cache. A run adds results under its own build, and deletes the others when it completes.
results = Table(
    "results",
    metadata,
    Column("build", Text, primary_key=True),
    Column("submission_digest", Text, primary_key=True),
    Column("summary", LargeBinary, nullable=False),
    Column("data", LargeBinary, nullable=False),  # compressed MessagePack
)
decisions = Table(
    "decisions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("identity_id", ForeignKey("identities.id"), nullable=False, index=True),
    Column("data", LargeBinary, nullable=False),
)
score_history = Table(
    "score_history",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("identity_id", ForeignKey("identities.id"), nullable=False, index=True),
    Column("data", LargeBinary, nullable=False),
)
# Derived from the tables above, in the same transaction as each change to them.
student_rows = Table(
    "student_rows",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, index=True),
    Column("data", LargeBinary, nullable=False),
)
