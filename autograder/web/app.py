"""Create the Flask application."""

import operator
from urllib.parse import urlencode

import jinja2
from flask import Flask, Response, jsonify, render_template, request, session, url_for
from werkzeug.exceptions import HTTPException

from autograder.errors import ConflictError, UserError
from autograder.gradebook.points import format_score
from autograder.gradebook.records import Row
from autograder.reports.pages import create_environment
from autograder.web.context import FieldError, get_marker, read_text
from autograder.web.highlighting import highlight_code, render_highlighting_css
from autograder.web.security import AccessSettings, install_security
from autograder.web.views import groups, marking, overview, similarity, students
from autograder.web.workspace import Workspace

MAX_MARKER_NAME_LENGTH = 100


def create_app(workspace: Workspace, access: AccessSettings, default_marker: str) -> Flask:
    """With an empty `default_marker`, each browser must enter a name before it changes anything."""
    app = Flask(__name__)
    app.extensions["workspace"] = workspace
    app.config["DEFAULT_MARKER"] = default_marker
    install_security(app, access)
    _configure_templates(app, workspace)
    for module in (overview, students, groups, marking, similarity):
        app.register_blueprint(module.blueprint)

    @app.before_request
    def require_marker() -> None:
        if request.method == "POST" and request.endpoint != "set_marker" and not get_marker():
            raise UserError("Enter your name at the top of the page, then save again.")

    @app.post("/marker")
    def set_marker() -> Response:
        session["marker"] = read_text("name")[:MAX_MARKER_NAME_LENGTH]
        return jsonify(message="Saved")

    @app.get("/highlighting.css")
    def get_highlighting_css() -> Response:
        return Response(render_highlighting_css(), mimetype="text/css")

    @app.errorhandler(UserError)
    @app.errorhandler(HTTPException)
    def report_error(error: UserError | HTTPException) -> tuple[Response, int]:
        if isinstance(error, HTTPException):
            message, status = str(error.description), error.code or 500
        else:
            message, status = str(error), 409 if isinstance(error, ConflictError) else 422
        if request.method != "POST":
            if status in (400, 403):  # an unauthenticated page names no lab
                return Response(message, mimetype="text/plain"), status
            return Response(render_template("error.html", message=message)), status
        field = error.name if isinstance(error, FieldError) else None
        version = error.version if isinstance(error, ConflictError) else None
        return jsonify(error=message, field=field, version=version), status

    return app


def _configure_templates(app: Flask, workspace: Workspace) -> None:
    """Use the static reports' templates, filters and options beside the app's own templates."""
    shared = create_environment(jinja2.PackageLoader("autograder.web"))
    app.jinja_options = {
        "loader": shared.loader,
        "trim_blocks": shared.trim_blocks,
        "lstrip_blocks": shared.lstrip_blocks,
        "undefined": shared.undefined,
    }
    app.jinja_env.tests["contains"] = operator.contains
    app.jinja_env.filters.update(shared.filters, highlight=highlight_code, score=format_score)
    app.jinja_env.globals.update(
        shared.globals,
        workspace=workspace,
        get_marker=get_marker,
        get_student_url=_get_student_url,
        get_page_url=_get_page_url,
    )


def _get_student_url(row: Row) -> str:
    lab = (request.view_args or {})["lab"]
    return url_for("students.show_student", lab=lab, student_id=row.student.id)


def _get_page_url(parameter: str, value: object) -> str:
    """The current page's address, with one query parameter replaced."""
    return f"?{urlencode(request.args.to_dict() | {parameter: value})}"
