"""Imports a user's modules as they now stand on disk, so that the code that runs is the code that is hashed."""

import ast
import hashlib
import importlib
import inspect
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder, SourceFileLoader
from importlib.util import cache_from_source, find_spec, resolve_name
from pathlib import Path
from types import CodeType, ModuleType

_LOADED_FROM = "__l2sim_source__"


class _SearchedFolder(str):
    """Our one entry in `sys.path`. It stays there, since a plug-in may import more as it runs."""


def import_current(name: str, folder: Path) -> str | None:
    """Gives a hash of all the source, if there is any."""
    others = [entry for entry in sys.path if not isinstance(entry, _SearchedFolder)]
    sys.path[:] = [*others, _SearchedFolder(folder.absolute())]
    importlib.invalidate_caches()
    sources = {module: (file, file.read_bytes()) for module, file in _with_imports(name, set())}
    is_stale = False
    for module, (file, source) in sources.items():
        if module == "__main__" or _is_library(file):
            continue
        loaded = sys.modules.get(module)
        # Those that follow an edited module may hold names from it.
        is_stale = is_stale or (loaded is not None and not _was_loaded_from(loaded, file, source))
        if is_stale or not loaded:
            # Python trusts its bytecode after an edit that keeps a file's size, within the same second.
            with suppress(OSError):
                Path(cache_from_source(str(file))).unlink()
        if is_stale and loaded:
            importlib.reload(loaded)
    importlib.import_module(name)
    for module in sources.keys() & sys.modules.keys():
        setattr(sys.modules[module], _LOADED_FROM, sources[module])
    return hashlib.sha256(b"\0".join(source for _, source in sources.values())).hexdigest() if sources else None


def _is_library(file: Path) -> bool:
    is_installed = bool({"site-packages", "dist-packages"} & set(file.parts))
    return is_installed or not {Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1]}.isdisjoint(file.parents)


def _source_file(name: str) -> Path | None:
    top, *inner = name.split(".")
    if top == "__main__":
        files = [Path(getattr(sys.modules[top], "__file__", ""))]
    elif top in sys.builtin_module_names or not (spec := PathFinder.find_spec(top) or find_spec(top)):
        return None
    elif inner:
        stems = [Path(root, *inner) for root in spec.submodule_search_locations or ()]
        files = [file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py"))]
    else:
        files = [Path(spec.origin or "")]
    return next((file for file in files if file.suffix == ".py" and file.is_file()), None)


def _with_imports(name: str, seen: set[str]) -> Iterator[tuple[str, Path]]:
    """A module's file, after those of the user's own modules that it imports."""
    is_first, file = not seen, None if name in seen or not name else _source_file(name)
    seen.add(name)
    if file and not _is_library(file):
        package = name if file.stem == "__init__" else name.rpartition(".")[0]
        imported = [package]
        for node in ast.walk(ast.parse(file.read_bytes(), file)):
            if isinstance(node, ast.Import):
                imported += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.level <= len(package and package.split(".")):
                parent = resolve_name("." * node.level + (node.module or ""), package)
                imported += [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
        for other in imported:
            yield from _with_imports(other, seen)
    if file and (is_first or not _is_library(file)):
        yield name, file


def _was_loaded_from(module: ModuleType, file: Path, source: bytes) -> bool:
    if hasattr(module, _LOADED_FROM):
        return getattr(module, _LOADED_FROM) == (file, source)
    if not isinstance(module.__loader__, SourceFileLoader):
        return True
    # The user imported it, and may have set its variables since. Only its functions can show an edit.
    current = [compile(source, file, "exec", dont_inherit=True)]
    for code in current:
        current += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    owners = [module, *filter(inspect.isclass, vars(module).values())]
    loaded = (each.__code__ for owner in owners for each in vars(owner).values() if inspect.isfunction(each))
    return all(code in current for code in loaded if code.co_filename == module.__file__)
