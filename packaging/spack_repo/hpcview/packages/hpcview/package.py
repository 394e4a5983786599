# Untested: no build has been made with this recipe. See docs/install.md.

from pathlib import Path

from spack_repo.builtin.build_systems.meson import MesonPackage  # type: ignore[import]

from spack.package import depends_on, license, variant, version  # type: ignore[import]


class Hpcview(MesonPackage):  # type: ignore[misc]
    """A viewer and a database for the profiles and traces of parallel programs."""

    # The clone that this file lies in.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("gui", default=False, description="Build the window, with the system's GTK 4, libadwaita and GtkSourceView 5")
    variant("mpi", default=False, description="Build hpcview-mpi")

    depends_on("c", type="build")
    depends_on("meson@1.0:", type="build")
    depends_on("pkgconfig", type="build")

    depends_on("cairo@1.16: +fc +ft +pdf +png")
    depends_on("capstone@4:")
    depends_on("elfutils@0.176:")
    depends_on("glib@2.74:")
    depends_on("libarchive@3.3.3:")
    depends_on("libdeflate")
    depends_on("libiberty +pic")
    depends_on("libxml2")
    depends_on("otf2@3:")
    depends_on("pango@1.50:")
    depends_on("sqlite@3.38:")
    depends_on("xz")
    depends_on("zlib-api")
    depends_on("zstd")
    depends_on("mpi@3:", when="+mpi")

    def meson_args(self) -> list[str]:
        return [
            "-Dtests=false",
            "-Dgui=" + ("true" if self.spec.satisfies("+gui") else "false"),
            "-Dmpi=" + ("enabled" if self.spec.satisfies("+mpi") else "disabled"),
        ]
