"""A compiler pass that spares the engine's arrays the test for a negative index, which took a third of its time."""

from typing import Any

from numba import types
from numba.core import compiler, compiler_machinery, ir, typed_passes

# The names that kernels give to arrays whose indices are addresses, and so never count from the end.
_ADDRESSED = ("code", "heap", "words")


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedAddresses(compiler_machinery.FunctionPass):  # type: ignore[misc]
    _name = "relrl_unsigned_addresses"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for access, signature in list(state.calltypes.items()):
            if _array_of(access) in _ADDRESSED and isinstance(signature.args[1], types.Integer):
                del state.calltypes[access]
                state.calltypes[access] = signature.replace(args=(signature.args[0], types.uintp, *signature.args[2:]))
        return True


def _array_of(access: Any) -> str | None:
    if isinstance(access, ir.SetItem):
        return str(access.target.name)
    return access.value.name if isinstance(access, ir.Expr) and access.op == "getitem" else None


class Compiler(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's usual pipeline, with that pass."""

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_UnsignedAddresses, typed_passes.NopythonTypeInference)
        pipeline.finalize()
        return [pipeline]
