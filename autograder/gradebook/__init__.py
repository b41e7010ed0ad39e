"""The course's database: its schema, who is who, scoring and policy."""
