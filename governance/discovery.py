"""Packages that are extended by adding a module."""

import pkgutil
from importlib import import_module
from types import ModuleType


def submodules(package: str) -> list[ModuleType]:
    names = sorted(each.name for each in pkgutil.iter_modules(import_module(package).__path__))
    return [import_module(f"{package}.{name}") for name in names]
