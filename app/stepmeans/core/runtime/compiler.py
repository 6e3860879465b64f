"""numba's compiler, with less repeated work.

numba optimizes every function three times and makes machine code for it, and then does all that again inside each
caller. Here a kernel is optimized once, together with its pieces.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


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


class KernelCompiler(Compiler):
    library_class = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class PieceCompiler(KernelCompiler):
    library_class = _PieceLibrary
