"""numba's compiler, with less repeated work.

numba optimizes every function three times and makes machine code for it, and then does all that again inside each
caller. Here a kernel is optimized once, together with its pieces.
"""

from functools import cache
from typing import Any

from numba.core import typed_passes, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase
from numba.core.compiler_machinery import PassManager

_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.DeadBranchPrune,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.IRLegalization,
    typed_passes.AnnotateTypes,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _KernelLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager(opt=2)
        passes.run(self._final_module, builder)


class _PieceLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        # Callers link to a copy. The functions that are left here are marked so that they get no machine code.
        self._finalized = True
        self._get_module_for_linking()
        for function in self.get_defined_functions():
            function.linkage = "available_externally"
        super()._finalize_final_module()


class _Typing:
    """numba's typing context, but it works out the type of `a + b` or `a[i]` only once for the same operands."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords:
            return self._context.resolve_function_type(function, arguments, keywords)
        return _signature(self._context, function, tuple(arguments))


@cache
def _signature(context: Any, function: Any, arguments: tuple[Any, ...]) -> Any:
    return context.resolve_function_type(function, arguments, {})


class KernelCompiler(CompilerBase):
    """It takes plain loops and calls: no closures, `with`, `raise` or expressions of whole arrays."""

    library_class = _KernelLibrary

    def define_pipelines(self) -> list[PassManager]:
        passes = PassManager("kernel")
        for step in _PASSES:
            # A branch that needs an argument which is None is left out, and costs no time.
            if step is not untyped_passes.DeadBranchPrune or types.none in self.state.args:
                passes.add_pass(step)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        self.state.typingctx = _Typing(self.state.typingctx)
        return super().compile_extra(function)


class PieceCompiler(KernelCompiler):
    library_class = _PieceLibrary
