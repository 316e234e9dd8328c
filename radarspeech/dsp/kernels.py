"""Inner loops that Numba compiles once, and that later runs load without it.

Importing Numba and opening its own cache takes half a second, which is most of a short command. So the loops
on that path are kept as plain object code, and linked by llvmlite. Such code cannot call Numba's runtime: a
kernel allocates nothing, raises nothing, returns nothing and calls no other. For the rest, see `compiling`,
which also takes over where this has not been tried (off Linux), or where Numba adds calls of its own.
"""

import ctypes
import inspect
import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from threading import Lock
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

_Kinds = tuple[tuple[Any, int], ...]  # of each argument: its dtype or type, and its dimensions

_SCALARS = {"int64": ctypes.c_int64, "float32": ctypes.c_float, "float64": ctypes.c_double}
_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy"}
_STANDALONE = sys.platform == "linux" and os.environ.get("NUMBA_DISABLE_JIT", "0") == "0"
_ENTRY = "entry"
_LINKING = Lock()  # LLVM is not made for threads


def kernel(function: Callable[..., None]) -> Callable[..., None]:
    """Compile a loop over C-contiguous arrays and real scalars, with fast math. It releases the GIL."""

    @cache
    def loaded(kinds: _Kinds) -> Callable[..., None]:
        with _LINKING:
            if _STANDALONE and (code := _object_code(function, kinds)):
                return _link(code, kinds)
        from radarspeech.dsp.compiling import compiled

        return compiled(**_OPTIONS)(function)

    @wraps(function)
    def call(*arguments: Any) -> None:
        kinds: list[Any] = [
            (each.dtype, each.ndim) if isinstance(each, np.ndarray) else (type(each), 0) for each in arguments
        ]
        loaded(tuple(kinds))(*arguments)

    return call


def _object_code(function: Callable[..., None], kinds: _Kinds) -> bytes:
    """From the first folder that has it; or compiled, and left in the first that can be written."""
    source = Path(inspect.getfile(function))
    host = f"{kinds} {llvmlite.__version__} {llvm.get_process_triple()} {_processor()}"
    name = f"{source.stem}.{function.__name__}-{zlib.crc32(host.encode()):08x}.o"
    constants = [function.__globals__.get(each) for each in function.__code__.co_names]
    numbers = [value for value in constants if isinstance(value, int | float)]
    version = zlib.crc32(source.read_bytes() + Path(__file__).read_bytes() + repr(numbers).encode())
    paths = [Path(os.environ.get("NUMBA_CACHE_DIR") or source.parent / "__pycache__", name)]
    with suppress(RuntimeError):  # the user has no home
        paths.append(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "radarspeech", name))

    def seal(code: bytes) -> bytes:  # a file that is stale, cut short or damaged does not match it
        return zlib.crc32(code, version).to_bytes(4)

    for path in paths:
        with suppress(OSError):
            if (stored := path.read_bytes())[:4] == seal(stored[4:]):
                return stored[4:]
    code = _compile(function, kinds)
    for path in paths:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(seal(code) + code)
            break
    return code


def _compile(function: Callable[..., None], kinds: _Kinds) -> bytes:
    """Object code whose entry takes each scalar as it is, and each array as its address and its shape.

    It is empty if it could not stand alone.
    """
    import numba

    types: list[Any] = []
    parameters, arguments = [], []
    for n, (dtype, dimensions) in enumerate(kinds):
        item, shape = numba.from_dtype(np.dtype(dtype)), [f"a{n}_{axis}" for axis in range(dimensions)]
        types += [numba.types.CPointer(item), *[numba.int64] * dimensions] if dimensions else [item]
        parameters += [f"a{n}", *shape]
        arguments.append(f"carray(a{n}, ({', '.join(shape)},))" if dimensions else f"a{n}")
    names = {"loop": numba.njit(inline="always", **_OPTIONS)(function), "carray": numba.carray}
    # A C function has a fixed number of parameters, so this one line is written for each kernel.
    entry = eval(f"lambda {', '.join(parameters)}: loop({', '.join(arguments)})", names)
    compiled = numba.cfunc(numba.void(*types), **_OPTIONS)(entry)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    for each in (*module.functions, *module.global_variables):
        if each.name == compiled.native_name:
            each.name = _ENTRY
        elif not each.is_declaration:
            each.linkage = "internal"
    passes = llvm.create_pass_builder(_machine(), llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    if any(each.is_declaration and not each.name.startswith("llvm.") for each in module.functions):
        return b""
    return _machine().emit_object(module)


def _link(code: bytes, kinds: _Kinds) -> Callable[..., None]:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    types: list[Any] = []
    for dtype, dimensions in kinds:
        types += (
            [ctypes.c_void_p, *[ctypes.c_int64] * dimensions]
            if dimensions
            else [_SCALARS[np.dtype(dtype).name]]
        )
    entry: Any = ctypes.CFUNCTYPE(None, *types)(engine.get_function_address(_ENTRY))
    entry.engine = engine  # which owns the code

    def run(*arguments: Any) -> None:
        words: list[Any] = []
        for argument, (_, dimensions) in zip(arguments, kinds, strict=True):
            if dimensions and not argument.flags.c_contiguous:
                raise ValueError("A kernel was given an array that is not C-contiguous.")
            words += (argument.ctypes.data, *argument.shape) if dimensions else (argument,)
        entry(*words)

    return run


def _machine() -> llvm.TargetMachine:
    """A new one each time, since an engine takes it over."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target, (name, features) = llvm.Target.from_triple(llvm.get_process_triple()), _processor()
    return target.create_target_machine(cpu=name, features=features, opt=3, codemodel="jitdefault", jit=True)


@cache
def _processor() -> tuple[str, str]:
    with suppress(RuntimeError):  # LLVM cannot tell the features of every processor
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return "generic", ""
