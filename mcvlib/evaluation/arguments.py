"""The arguments that the public functions share, checked in one place."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from mcvlib.methods import METHODS, Method
from mcvlib.methods.custom import Custom
from mcvlib.training.samples import Samples

type MethodLike = str | Method | Callable[..., Any]
type MethodsLike = MethodLike | Iterable[MethodLike] | Mapping[str, MethodLike] | None


def as_method(method: MethodLike) -> Method:
    """A method from its name, or from a user's function."""
    if isinstance(method, Method):
        return method
    if isinstance(method, str) and method.lower() in METHODS:
        return METHODS[method.lower()]()
    if callable(method) and not isinstance(method, type):
        return Custom(function=method)
    raise ValueError(f"Unknown method {method!r}. Use {', '.join(METHODS)}, or a function.")


def name_of(method: Method) -> str:
    """What results call this method."""
    if isinstance(method, Custom):
        return getattr(method.function, "__name__", method.name).strip("<>")
    return method.name


def as_methods(methods: MethodsLike, samples: Samples | None = None) -> dict[str, Method]:
    """Methods by the names that results will carry; for None, all that suit the samples."""
    if methods is None:
        methods = [name for name, each in METHODS.items() if samples is None or each.suits(samples)]
    if isinstance(methods, Mapping):
        named = {str(name): as_method(method) for name, method in methods.items()}
    else:
        several = isinstance(methods, Iterable) and not isinstance(methods, str)
        named = {}
        for method in map(as_method, methods if several else [methods]):  # type: ignore[arg-type]
            if (name := name_of(method)) in named:
                raise ValueError(f"Two methods are called {name!r}. Pass a dict to name them.")
            named[name] = method
    if not named:
        raise ValueError(f"No methods were given. Choose from {', '.join(METHODS)}.")
    return named
