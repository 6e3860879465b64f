"""The kinds of processor for which the bundle holds compiled kernels. It must not import numba, which it sets up."""

from llvmlite.binding import get_host_cpu_features


def usable() -> list[str]:
    """LLVM's names for the kinds that this processor belongs to, the fastest first."""
    features = get_host_cpu_features()
    is_recent = all(features.get(name) for name in ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe"))
    return ["x86-64-v3", "generic"] if is_recent else ["generic"]


def environment(processor: str) -> dict[str, str]:
    """With this, numba compiles for that kind, and finds what was compiled for it."""
    return {
        "NUMBA_CPU_NAME": processor,
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_LOCATOR_CLASSES": "kernel_cache.Locator",
    }
