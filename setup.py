"""Compiles every .pyx file of the package. GOMEA_CHECKED=1 adds bounds checks and AddressSanitizer."""

import os
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

checked = os.environ.get("GOMEA_CHECKED") == "1"
sanitizers = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-g1"] if checked else []
# Fused multiply-add rounds differently, and a seed must give one result on every instruction set.
flags = [] if sys.platform == "win32" else ["-O1" if checked else "-O3", "-g0", "-ffp-contract=off", *sanitizers]
if "gcc" in os.environ.get("CC", sysconfig.get_config_var("CC") or ""):
    # This gcc pass keeps the inner loop of mutual information from being vectorised, at ten times its cost.
    flags.append("-fno-loop-unroll-and-jam")

extensions = [
    Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        include_dirs=["gomea/core"],
        depends=["gomea/core/dispatch.h", "setup.py"],
        extra_compile_args=flags,
        extra_link_args=sanitizers,
    )
    for source in sorted(Path("gomea").rglob("*.pyx"))
]
directives = {
    "language_level": 3,
    "boundscheck": checked,
    "initializedcheck": checked,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
}
if __name__ == "__main__":  # Cython's worker processes may import this file
    cores = os.cpu_count() or 1
    setup(
        ext_modules=cythonize(extensions, compiler_directives=directives, build_dir="build/cython", nthreads=cores),
        options={"build_ext": {"parallel": cores}},
    )
