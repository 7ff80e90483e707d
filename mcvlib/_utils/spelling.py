"""Advice that names an argument, in the words of whoever will read it: Python's or the shell's."""

import ast
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

_in_command = False


def option(argument: str) -> str:
    """An argument as a Python user types it or, while the command runs, as its option.

    Call it when the message is made, not when the module is imported.

    >>> option("select='age>18'")
    "select='age>18'"
    >>> with in_command():
    ...     print(option("select='age>18'"), option("metadata="), option("min_prevalence"))
    --select 'age>18' --metadata --min-prevalence
    """
    if not _in_command:
        return argument
    name, _, value = argument.partition("=")
    return shlex.join([flag(name), str(ast.literal_eval(value))] if value else [flag(name)])


def flag(name: str) -> str:
    """The command's option for a parameter."""
    return f"--{name.replace('_', '-')}"


@contextmanager
def in_command() -> Iterator[None]:
    """Let messages, from any thread, name the command's options."""
    global _in_command
    _in_command = True
    try:
        yield
    finally:
        _in_command = False
