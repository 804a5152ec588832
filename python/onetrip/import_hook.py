"""Runs a function once the program has imported a package, without importing it."""

import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def after_import(name: str, action: Callable[[], None]) -> None:
    if sys.modules.get(name) is None:
        sys.meta_path.insert(0, _Finder(name, action))
    else:
        action()


class _Finder:
    """It stays on the path: a package can be looked up without being imported, and other threads may be searching."""

    def __init__(self, name: str, action: Callable[[], None]) -> None:
        self._name, self._action, self._is_searching = name, action, False

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name != self._name or self._is_searching:
            return None
        # Python holds its import lock around this method.
        self._is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_searching = False
        if spec is not None and spec.loader is not None:
            loader: Any = _Loader(spec, self._action)
            spec.loader = loader
        return spec


class _Loader:
    def __init__(self, spec: ModuleSpec, action: Callable[[], None]) -> None:
        self._spec, self._action = spec, action
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        self._action()
