"""An IPython shell that runs one top-level statement at a time, without a kernel.

`InteractiveShell.run_cell` stops a cell at its first error, and costs more than most cells do.
"""

import ast
import asyncio
import builtins
import inspect
import io
import pdb
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, SimpleNamespace
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic_arguments import parse_argstring
from IPython.utils.capture import capture_output
from IPython.utils.text import SList
from traitlets.config import Config

from neuronkit.runtime.libraries import ignore_call
from neuronkit.runtime.rpc import Namespace

IGNORED_MAGICS = (
    "pip",
    "conda",
    "mamba",
    "uv",
    "matplotlib",
    "debug",
    "pdb",
    "pinfo",
    "pinfo2",
    "store",
)
SHELL_MAGICS = ("bash", "sh", "script")
INSTALL_COMMAND = re.compile(r"\b(?:pip3?|conda|mamba) +(?:-\S+ +)*install\b")
# A kernel runs every cell within its event loop, which these functions require.
EVENT_LOOP_FUNCTIONS = frozenset({"create_task", "ensure_future", "gather", "get_running_loop"})
CELL_EVENTS = ("pre_execute", "pre_run_cell", "post_execute", "post_run_cell")


class DiscardingStream(io.TextIOWrapper):
    """Replaces stdout and stderr, which nothing reads, so that printing makes no system call."""

    def write(self, text: str) -> int:
        return len(text)


class HistoryDisplayHook(DisplayHook):
    """Stores a cell's result in `_` and `Out`, without formatting it."""

    prompt_count = 0
    has_semicolon = False  # in the current cell; `quiet` tokenizes it, which is slow

    def __call__(self, result: Any = None) -> None:
        if result is None:
            return
        self.check_for_underscore()
        if not (self.has_semicolon and self.quiet()):
            self.update_user_ns(result)


class Interpreter:
    """Nothing in this shell installs a package, starts a command or waits for input."""

    def __init__(self) -> None:
        config = Config(HistoryManager={"enabled": False})
        shell: Any = InteractiveShell.instance(config=config, displayhook_class=HistoryDisplayHook)
        self._shell = shell
        self._event_loop: asyncio.AbstractEventLoop | None = None
        self.namespace: Namespace = shell.user_ns
        self._hidden_names: Namespace = shell.user_ns_hidden
        self._display_hook = shell.displayhook
        history = shell.history_manager
        self._input_histories = history.input_hist_parsed, history.input_hist_raw
        self.skipped_commands: list[str] = []
        shell.compile.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        shell.db = {}  # `%cd` writes to it, and a runner cannot write to IPython's directory
        shell.system = shell.getoutput = self._skip_command
        shell.ask_exit = shell.enable_matplotlib = ignore_call
        self._timeit = shell.find_line_magic("timeit")
        shell.register_magic_function(self._run_timeit, "line_cell", "timeit")
        for name in IGNORED_MAGICS:
            shell.register_magic_function(ignore_call, "line_cell", name)
        for name in SHELL_MAGICS:
            shell.register_magic_function(self._skip_script, "cell", name)
        self._initial_callback_count = self._count_callbacks()

    def activate(self) -> None:
        """Give the process over to the notebook: its streams and builtins."""
        sys.stdout = sys.stderr = DiscardingStream(io.BytesIO(), encoding="utf-8")
        sys.displayhook = self._display_hook
        self._shell.builtin_trap.__enter__()
        vars(builtins).update(input=lambda prompt="": "", breakpoint=ignore_call)
        vars(pdb)["set_trace"] = ignore_call

    def _skip_command(self, command: str, *args: Any, **kwargs: Any) -> SList:
        if not INSTALL_COMMAND.search(command):
            self.skipped_commands.append(command.strip())
        return SList()

    def _skip_script(self, line: str, cell: str) -> None:
        self._skip_command(cell)

    def _run_timeit(self, line: str, cell: str | None = None) -> Any:
        """Run `%timeit` with one loop, and one repeat if no result is kept, unless `line` says."""
        options = re.match(r"(?:\s*-[a-z]+(?:\s*\d+|(?<=v)\s+\w+)?)*", line)
        letters = options[0] if options else ""
        if "n" not in letters:
            line = f"-n1 {line}" if set("rov") & set(letters) else f"-n1 -r1 {line}"
        return self._timeit(line, cell, local_ns=self.namespace)

    def transform_cell(self, source: str) -> str:
        """Translate IPython's syntax to Python, including magics that are written without `%`."""
        return str(self._shell.transform_cell(source))

    def transform_block(self, source: str) -> str:
        """As `transform_cell`, but a line of prose that starts with a magic's name stays prose."""
        return str(self._shell.input_transformer_manager.transform_cell(source))

    def is_automagic(self, source: str) -> bool:
        """Whether `source` is a magic that also parses as Python, such as `pwd` or `ls -l`."""
        words = source.split(None, 2)
        return (
            len(words) > 0
            and words[0] in self._shell.magics_manager.magics["line"]
            and words[0] not in self.namespace
            and "\n" not in source.strip()
        )

    def store_input(self, source: str, transformed: str) -> None:
        """Start a cell: count it, and add it to `In` and `_i`."""
        # `HistoryManager.store_inputs` does the same through traitlets, at ten times the cost.
        parsed_inputs, raw_inputs = self._input_histories
        previous = ["", "", "", *raw_inputs[-3:]]
        parsed_inputs.append(transformed.rstrip("\n"))
        raw_inputs.append(source.rstrip("\n"))
        count = self._display_hook.prompt_count = len(raw_inputs) - 1
        self._display_hook.has_semicolon = ";" in source
        names = {"_i": previous[-1], "_ii": previous[-2], "_iii": previous[-3]}
        names[f"_i{count}"] = raw_inputs[-1]
        self.namespace.update(names)
        self._hidden_names.update(names)
        if "asyncio" in source:
            asyncio.set_event_loop(self._get_event_loop())

    def _count_callbacks(self) -> int:
        callbacks = self._shell.events.callbacks
        return sum([len(callbacks[event]) for event in CELL_EVENTS])

    @property
    def has_event_callbacks(self) -> bool:
        """Whether an extension, such as autoreload, listens for the start or end of a cell."""
        return self._count_callbacks() != self._initial_callback_count

    def trigger_cell_start(self, source: str) -> None:
        info = SimpleNamespace(raw_cell=source, transformed_cell=source, cell_id=None)
        self._shell.events.trigger("pre_execute")
        self._shell.events.trigger("pre_run_cell", info)

    def trigger_cell_end(self) -> None:
        result = SimpleNamespace(success=True, result=None, error_in_exec=None)
        self._shell.events.trigger("post_execute")
        self._shell.events.trigger("post_run_cell", result)

    @contextmanager
    def capture_cell_output(self, arguments: str) -> Iterator[None]:
        """The effect of `%%capture arguments` on the statements that run in this context."""
        options = parse_argstring(self._shell.find_cell_magic("capture"), arguments)
        streams = (not options.no_stdout, not options.no_stderr, not options.no_display)
        with capture_output(*streams) as captured:
            yield
        if options.output:
            self.namespace[options.output] = captured

    def run_statement(self, statement: ast.stmt, filename: str, *, is_last: bool) -> None:
        """Compile and run `statement`. `is_last` says that it ends its cell."""
        if isinstance(statement, ast.Expr) and self._is_displayed(is_last):
            code = self._shell.compile(ast.Interactive([statement]), filename, "single")
        else:
            code = self._shell.compile(ast.Module([statement], []), filename, "exec")
        needs_loop = self._event_loop and not EVENT_LOOP_FUNCTIONS.isdisjoint(code.co_names)
        if code.co_flags & inspect.CO_COROUTINE or needs_loop:
            self._get_event_loop().run_until_complete(self._run_in_event_loop(code))
        else:
            exec(code, self.namespace)

    def _is_displayed(self, is_last: bool) -> bool:
        interactivity = self._shell.ast_node_interactivity
        return bool(interactivity == "all" or (is_last and interactivity != "none"))

    async def _run_in_event_loop(self, code: CodeType) -> None:
        coroutine = eval(code, self.namespace)
        if code.co_flags & inspect.CO_COROUTINE:
            await coroutine

    def _get_event_loop(self) -> asyncio.AbstractEventLoop:
        if self._event_loop is None or self._event_loop.is_closed():
            self._event_loop = asyncio.new_event_loop()
        return self._event_loop
