"""A recipe for Spack 1.0 or later. It has not been tried."""

from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import depends_on, variant, version, which


class Plenum(CMakePackage):
    """Shared variables and arrays, a task pool and tracing for MPI programs."""

    git = Path(__file__).resolve().parents[5].as_uri()  # the checkout that holds this file

    version("main", branch="main")

    variant("shared", default=True, description="Build shared libraries")
    variant("apps", default=True, description="Build plenum-run, plenum-trace and the other commands")
    variant("fortran", default=True, description="Build the Fortran module")
    variant("otf2", default=False, when="+apps", description="Export traces as OTF2")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.22:", type="build")
    depends_on("pkgconfig", type="build")

    depends_on("mpi")
    depends_on("hwloc@2.5:")
    depends_on("hdf5@1.10:")
    depends_on("libdeflate")
    depends_on("boost@1.71: +serialization")
    depends_on("fmt@9:")
    depends_on("cli11", type="build", when="+apps")
    depends_on("nlohmann-json@3:", type="build", when="+apps")
    depends_on("elfutils", when="+apps")
    depends_on("blas")
    depends_on("openblas", when="+apps")
    depends_on("openssl@1.1.1:")
    depends_on("otf2@3:", when="+otf2")

    def cmake_args(self):
        mpi = self.spec["mpi"]
        launcher = which("mpiexec", path=mpi.prefix.bin)
        return [
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("PLENUM_BUILD_APPS", "apps"),
            self.define_from_variant("PLENUM_FORTRAN", "fortran"),
            self.define("BUILD_TESTING", False),
            self.define("PLENUM_BUILD_BENCHMARKS", False),
            self.define("MPI_C_COMPILER", mpi.mpicc),
            self.define("MPIEXEC_EXECUTABLE", launcher.path if launcher else "srun"),
        ]
