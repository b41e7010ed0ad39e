"""An account is what a platform, or a path, calls an uploader. Their later uploads repeat it."""

from autograder.intake.people import Person, compact_name


def get_account(platform: str, person: Person, source: str) -> tuple[str, bool]:
    """The account of `person`, and whether it holds in one lab only."""
    if platform == "plain" or (person.alias and platform != "canvas"):
        return f"path:{source}", True
    if platform == "moodle":  # a group's id can equal a participant's
        return f"moodle:{person.moodle_id}:{compact_name(person.name)}", True
    if platform == "gradescope":  # accounts are unique by email; a student may type any id
        return f"gradescope:{person.email.casefold() or f'{person.sid}:{person.name}'}", False
    if value := person.canvas_id or person.brightspace_id or person.username:
        return f"{platform}:{value}", False
    return f"{platform}:{person.alias}", True
