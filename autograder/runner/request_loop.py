"""The main loop of a confined runner: read the judge's commands, and write the replies."""

import os
import pickle
import signal
from typing import NoReturn

from autograder.runner import protocol
from autograder.runner.frames import write_frame
from autograder.runner.sandbox.self_test import try_escapes
from autograder.runner.step_limits import StepLimits
from neuronkit.runtime.commands import LoadCommand, Progress
from neuronkit.runtime.interpreter import Interpreter
from neuronkit.runtime.rpc import Reply
from neuronkit.runtime.session import Session

INTERRUPT_SIGNAL = signal.SIGPROF


def serve_commands(
    channel: int, interpreter: Interpreter, progress: Progress, limits: StepLimits
) -> NoReturn:
    session = Session(interpreter, progress, limits.exit_if_exceeded)
    signal.signal(INTERRUPT_SIGNAL, session.handle_interrupt)
    commands = os.fdopen(channel, "rb")
    while True:
        match pickle.load(commands):
            case list(ask_commands):
                for command in ask_commands:
                    _write_message(channel, session.answer(command))
            case LoadCommand() as load_command:
                _write_message(channel, session.load(load_command))
            case protocol.SelfTestCommand(secret_files):
                _write_message(channel, Reply(try_escapes(secret_files)))


def _write_message(channel: int, message: object) -> None:
    payload = protocol.encode_message(message)
    if len(payload) > protocol.MAX_MESSAGE_BYTES:
        text = f"The result is larger than {protocol.MAX_MESSAGE_BYTES:,} bytes."
        payload = protocol.encode_message(Reply(text, "failed"))
    write_frame(channel, payload)
