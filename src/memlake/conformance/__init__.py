"""The memory-tool conformance suite. The suite and its reference need only the standard library."""

from memlake.conformance.report import ConformanceReport, ConformanceResult
from memlake.conformance.subject import MemoryContract
from memlake.conformance.suite import conformance_tests, run_conformance
from memlake.conformance.targets import store_target
from memlake.files.raw import FilesystemMemory

__all__ = [
    "ConformanceReport",
    "ConformanceResult",
    "FilesystemMemory",
    "MemoryContract",
    "conformance_tests",
    "run_conformance",
    "store_target",
]
