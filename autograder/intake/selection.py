"""Select the one attempt at a lab among an upload's files, by content alone."""

from pathlib import PurePosixPath

from autograder.intake.document import (
    SAVE_ADVICE,
    Document,
    check_code_size,
    decode_text,
    describe_file_type,
)
from autograder.intake.files import MB, UploadedFile, UploadRejectedError, expand_zips
from autograder.intake.manual_answers import extract_manual_answers
from autograder.intake.parsing import read_notebook
from autograder.intake.recognition import (
    describe_answers_in_text_cells,
    has_setup_cell,
    identify_lab,
    list_code_lines,
    rank_work,
)
from autograder.intake.scripts import read_script
from autograder.models import LabInfo, Submission

HANDOUT_DIRECTORIES = {"neuronkit", "tests"}
RENAMED_NOTEBOOK_SUFFIXES = ("", ".json", ".txt")  # browsers save a notebook under these
MAX_DOCUMENT_COUNT = 200
MAX_TOTAL_CODE_BYTES = 10 * MB  # of all the documents in one upload
MAX_STUDENT_FILE_BYTES = 20 * MB
MAX_LISTED_NAMES = 5
MAX_MODULE_DEPTH = 7
MAX_MODULE_NAME_LENGTH = 59


def select_submission(files: list[UploadedFile], lab: LabInfo) -> Submission:
    """The submission in an upload. Raises `UploadRejectedError` when a person has to look."""
    try:
        files = expand_zips(files)
        documents, errors = _read_documents(files)
        selected, skipped_names = _select_document(documents, errors, files, lab)
        path = PurePosixPath(selected.name)
        helpers, student_files = _read_helpers(files, path), _read_student_files(files, path, lab)
    except OSError as error:
        raise UploadRejectedError(
            f"{error.filename or 'A file'} cannot be read: {error.strerror}."
        ) from None
    manual_answers, manual_notes = extract_manual_answers(selected, lab)
    notes = [
        *(f"{path} was graded, and {name} was not." for name in skipped_names[:MAX_LISTED_NAMES]),
        *describe_answers_in_text_cells(selected, lab),
        *manual_notes,
    ]
    return Submission(selected.name, selected.cells, helpers, notes, manual_answers, student_files)


def _is_from_handout(file: UploadedFile) -> bool:
    return not HANDOUT_DIRECTORIES.isdisjoint(file.name.parts[:-1])


def _is_script(file: UploadedFile) -> bool:
    return file.name.suffix.lower() == ".py" and not _is_from_handout(file)


def _read_documents(files: list[UploadedFile]) -> tuple[list[Document], list[UploadRejectedError]]:
    """The notebooks and scripts among `files`, and why each unreadable notebook is unreadable."""
    documents: list[Document] = []
    errors: list[UploadRejectedError] = []
    code_size = 0
    for file in files:
        is_notebook = ".ipynb" in file.name.name.lower()
        may_be_notebook = file.name.suffix.lower() in RENAMED_NOTEBOOK_SUFFIXES
        if not (
            is_notebook or _is_script(file) or (may_be_notebook and not _is_from_handout(file))
        ):
            continue
        try:
            read = read_script if _is_script(file) else read_notebook
            documents.append(read(str(file.name), file.read()))
            code_size += sum(len(cell.source) for cell in documents[-1].cells)
        except UploadRejectedError as error:
            if is_notebook or len(files) == 1:
                # Without its traceback, which refers to the file's content.
                errors.append(UploadRejectedError(str(error)))
        if len(documents) + len(errors) > MAX_DOCUMENT_COUNT or code_size > MAX_TOTAL_CODE_BYTES:
            raise UploadRejectedError(
                f"This upload has over {MAX_DOCUMENT_COUNT} code files, or over "
                f"{MAX_TOTAL_CODE_BYTES // MB} MB of code. Hand in the notebook alone."
            )
    return documents, errors


def _select_document(
    documents: list[Document],
    errors: list[UploadRejectedError],
    files: list[UploadedFile],
    lab: LabInfo,
) -> tuple[Document, list[str]]:
    """The document to grade, and the names of the others that hold answers too."""
    labs = {document: identify_lab(document, lab) for document in documents}
    attempts = [document for document in documents if labs[document] == lab.name]
    # Beside a notebook or an export, a script without the set-up cell is a helper module.
    attempts = [item for item in attempts if not item.is_script or has_setup_cell(item)] or attempts
    if not attempts:
        raise errors[0] if errors else _create_no_attempt_error(labs, files, lab)
    if len(attempts) == 1 and not errors:
        return attempts[0], []
    ranks = {document: rank_work(document, lab) for document in attempts}
    best = max(attempts, key=lambda document: ranks[document])
    if errors and not ranks[best].has_answers:  # the answers are likely in the unreadable file
        raise errors[0]
    tied = [document for document in attempts if ranks[document] == ranks[best]]
    if any(ranks[best]) and len({list_code_lines(document.code) for document in tied}) > 1:
        names = " and ".join(document.name for document in tied[:MAX_LISTED_NAMES])
        raise UploadRejectedError(
            f"{names} are different attempts at this lab. Hand in one.", "ambiguous"
        )
    if lab.manual_questions:  # the code is equal, but the written answers may not be
        written = [extract_manual_answers(document, lab)[0] for document in tied]
        if any(answers != written[0] for answers in written):
            names = " and ".join(document.name for document in tied[:MAX_LISTED_NAMES])
            raise UploadRejectedError(
                f"{names} have different written answers or plots. Hand in one.", "ambiguous"
            )
    skipped = [item.name for item in attempts if ranks[item].has_answers and item not in tied]
    return best, skipped + [f"an unreadable file ({error})" for error in errors]


def _create_no_attempt_error(
    labs: dict[Document, str], files: list[UploadedFile], lab: LabInfo
) -> UploadRejectedError:
    if labs:
        document = max(labs, key=lambda item: bool(labs[item]))
        found = (
            f"is {labs[document]}" if labs[document] else "holds none of this course's questions"
        )
        message = f"{document.name} {found}, but this is {lab.name}. Hand that in."
        return UploadRejectedError(message, "wrong_lab")
    if len(files) == 1:
        file_type = describe_file_type(files[0].read())
        return UploadRejectedError(f"{files[0].name} is {file_type}, not a notebook. {SAVE_ADVICE}")
    listed = ", ".join(str(file.name) for file in files[:MAX_LISTED_NAMES]) or "nothing"
    return UploadRejectedError(f"There is no notebook here, only {listed}. {SAVE_ADVICE}")


def _list_sibling_files(
    files: list[UploadedFile], selected: PurePosixPath
) -> dict[PurePosixPath, UploadedFile]:
    """The other files in the directory of `selected` and below it, by relative path."""
    prefix = selected.parent.parts
    return {
        PurePosixPath(*file.name.parts[len(prefix) :]): file
        for file in files
        if file.name != selected and file.name.parts[:-1][: len(prefix)] == prefix
    }


def _read_helpers(files: list[UploadedFile], selected: PurePosixPath) -> dict[str, str]:
    """The source of the student's own importable modules."""
    modules = {
        str(path): file
        for path, file in _list_sibling_files(files, selected).items()
        if _is_script(file)
        and len(path.parts) <= MAX_MODULE_DEPTH
        and all(
            part.isidentifier() and len(part) <= MAX_MODULE_NAME_LENGTH
            for part in path.with_suffix("").parts
        )
    }
    check_code_size(
        f"The directory of {selected.name}", sum(file.size for file in modules.values())
    )
    return {name: decode_text(file.read()) for name, file in modules.items()}


def _read_student_files(
    files: list[UploadedFile], selected: PurePosixPath, lab: LabInfo
) -> dict[str, bytes]:
    """The uploaded files that `lab.student_files` names, or that are in a directory it names."""
    requested = {
        str(path): file
        for path, file in _list_sibling_files(files, selected).items()
        if any(path.is_relative_to(name) for name in lab.student_files)
    }
    if sum(file.size for file in requested.values()) > MAX_STUDENT_FILE_BYTES:
        raise UploadRejectedError(
            f"{', '.join(lab.student_files)} hold over {MAX_STUDENT_FILE_BYTES // MB} MB."
        )
    return {name: file.read() for name, file in requested.items()}
