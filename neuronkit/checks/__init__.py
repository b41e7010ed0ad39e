"""The API that lab authors write tests with."""

from neuronkit.checks.calls import Call, Probe, expect
from neuronkit.checks.choices import (
    choice,
    create_options,
    parse_choices,
    read_choice,
    read_choices,
)
from neuronkit.checks.comparison import (
    ATOL,
    RTOL,
    close,
    compare,
    compare_numbers,
    find_first_true,
    find_match,
    is_match,
)
from neuronkit.checks.examples import MODIFIED_INPUT_HINT, Example, explain_with_examples
from neuronkit.checks.expectations import AnyOf, Expected, Raises, Satisfies
from neuronkit.checks.formatting import format_arguments, format_value, quote_inputs
from neuronkit.checks.formulas import compare_formula, evaluate_finite, parse_formula, verify_chain
from neuronkit.checks.inequalities import Inequality, compare_inequality, parse_inequality
from neuronkit.checks.instances import Function, Instance
from neuronkit.checks.library_use import ByHand, by_hand
from neuronkit.checks.parsing import (
    call,
    field,
    numbers,
    parse_count,
    parse_finite,
    parse_number,
    parse_numbers,
    read,
    read_count,
    read_finite,
    read_number,
    read_numbers,
    text,
)
from neuronkit.checks.relations import describe_difference, is_proportional
from neuronkit.checks.reports import Report
from neuronkit.checks.stubs import stub
from neuronkit.checks.variables import (
    Choice,
    Choices,
    Variable,
    expect_choice,
    expect_value,
    report_all_failures,
)
from neuronkit.probes import Own
from neuronkit.runtime.compiled_tests import Check, find_failure, is_passing, run_checks
from neuronkit.runtime.exception_hints import explain_exception
from neuronkit.runtime.rpc import (
    Env,
    Namespace,
    Wrong,
    ask,
    flag_submission,
    get_remaining_seconds,
    is_confined,
    once,
    suppress_recording,
)
from neuronkit.runtime.solutions import Solution

__all__ = [
    "ATOL",
    "MODIFIED_INPUT_HINT",
    "RTOL",
    "AnyOf",
    "ByHand",
    "Call",
    "Check",
    "Choice",
    "Choices",
    "Env",
    "Example",
    "Expected",
    "Function",
    "Inequality",
    "Instance",
    "Namespace",
    "Own",
    "Probe",
    "Raises",
    "Report",
    "Satisfies",
    "Solution",
    "Variable",
    "Wrong",
    "ask",
    "by_hand",
    "call",
    "choice",
    "close",
    "compare",
    "compare_formula",
    "compare_inequality",
    "compare_numbers",
    "create_options",
    "describe_difference",
    "evaluate_finite",
    "expect",
    "expect_choice",
    "expect_value",
    "explain_exception",
    "explain_with_examples",
    "field",
    "find_failure",
    "find_first_true",
    "find_match",
    "flag_submission",
    "format_arguments",
    "format_value",
    "get_remaining_seconds",
    "is_confined",
    "is_match",
    "is_passing",
    "is_proportional",
    "numbers",
    "once",
    "parse_choices",
    "parse_count",
    "parse_finite",
    "parse_formula",
    "parse_inequality",
    "parse_number",
    "parse_numbers",
    "quote_inputs",
    "read",
    "read_choice",
    "read_choices",
    "read_count",
    "read_finite",
    "read_number",
    "read_numbers",
    "report_all_failures",
    "run_checks",
    "stub",
    "suppress_recording",
    "text",
    "verify_chain",
]
