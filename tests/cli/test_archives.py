"""Runs that come in an archive."""

import gzip
import io
import lzma
import os
import shutil
import subprocess
import tarfile
import zipfile

import pytest

from support.cube import Call, Metric, Report
from support.program import CHECKOUT

EXAMPLE = CHECKOUT / "data/example"
PROFILE = "SELECT * FROM profile ORDER BY 1, 2"


def pack(folder, archive, top="run"):
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as out:
            for path in sorted(folder.rglob("*")):
                out.write(path, f"{top}/{path.relative_to(folder)}")
    elif archive.suffix == ".zst":
        subprocess.run(["zstd", "-q", "--rm", pack(folder, archive.with_suffix(""), top)], check=True)
    else:
        with tarfile.open(archive, "w:" + archive.suffix[1:].replace("tar", "")) as out:
            out.add(folder, top)
    return archive


def add(archive, name, data=b"", **fields):
    member = tarfile.TarInfo(name)
    member.size = len(data)
    for field, value in fields.items():
        setattr(member, field, value)
    archive.addfile(member, io.BytesIO(data))


def leftovers(hpcview):
    return [path for path in hpcview.cache.iterdir() if path.is_dir()]


@pytest.mark.parametrize("name", ["run.tar", "run.tar.gz", "run.tar.xz", "run.tar.zst", "run.zip"])
def test_each_kind_gives_the_run(hpcview, tmp_path, name):
    archive = pack(EXAMPLE, tmp_path / name, top="home/zoë/a/long/way/down")
    assert hpcview.rows(archive, PROFILE) == hpcview.rows(EXAMPLE, PROFILE)
    assert f"{archive}/home/zoë/a/long/way/down/traces.otf2" in hpcview.run("info", archive).stdout
    assert not leftovers(hpcview)


def test_content_decides_and_wrappings_come_off(hpcview, tmp_path, worked_example):
    expected = hpcview.rows(worked_example, PROFILE)
    (tmp_path / "mail").mkdir()
    inner = pack(worked_example, tmp_path / "mail/run.tar.gz")
    assert hpcview.rows(shutil.copy(inner, tmp_path / "attachment"), PROFILE) == expected
    assert hpcview.rows(pack(inner.parent, tmp_path / "mail.zip"), PROFILE) == expected

    hpcview.run("import", inner, "-o", tmp_path / "run.hpcdb")
    (tmp_path / "run.hpcdb.xz").write_bytes(lzma.compress((tmp_path / "run.hpcdb").read_bytes(), preset=0))
    assert hpcview.rows(tmp_path / "run.hpcdb.xz", PROFILE) == expected


def test_a_cubex_stays_a_cube_file(hpcview, tmp_path):
    cubex = tmp_path / "profile.cubex"
    Report([Metric("time")], Call("main", time=[1, 2])).write(cubex)
    expected = hpcview.rows(cubex, PROFILE)
    assert hpcview.rows(shutil.copy(cubex, tmp_path / "renamed.tar"), PROFILE) == expected
    (tmp_path / "profile.cubex.gz").write_bytes(gzip.compress(cubex.read_bytes()))
    assert hpcview.rows(tmp_path / "profile.cubex.gz", PROFILE) == expected


def test_other_runs_are_named_and_can_be_chosen(hpcview, tmp_path, worked_example):
    archive = tmp_path / "both.tar"
    with tarfile.open(archive, "w") as out:
        out.add(EXAMPLE, "trace")
        out.add(worked_example, "profile")
    other = archive / "profile/experiment.xml"
    for _unpacked_then_cached in range(2):
        assert str(other) in hpcview.run("info", archive).stderr
    assert hpcview.rows(other, PROFILE) == hpcview.rows(worked_example, PROFILE)
    assert f"{archive}: has no member nothing" in hpcview.refusal(archive / "nothing")


def test_the_cache_goes_by_the_archive(hpcview, tmp_path, worked_example):
    archive = pack(worked_example, tmp_path / "run.tar")
    hpcview.run("info", archive)
    hpcview.run("info", archive, env={"HPCVIEW_UNPACK_MB": "0"})
    assert "never written to" in hpcview.run("export", archive, "--format", "csv", "-o", archive, status=1).stderr
    pack(EXAMPLE, archive)
    assert hpcview.value(archive, "SELECT count(*) FROM locations") == 8


def test_sources_are_kept(hpcview, tmp_path):
    hpcview.run("import", pack(EXAMPLE, tmp_path / "run.zip"), "-o", tmp_path / "run.hpcdb")
    assert hpcview.value(tmp_path / "run.hpcdb", "SELECT count(*) FROM sources") == 1


def test_nothing_is_written_outside(hpcview, tmp_path, worked_example):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "kept").write_text("kept")
    archive = tmp_path / "odd.tar"
    with tarfile.open(archive, "w") as out:
        add(out, "../" * 20 + f"{outside}/dots", b"x")
        add(out, f"{outside}/absolute", b"x")
        add(out, "folder", type=tarfile.SYMTYPE, linkname=str(outside))
        add(out, "folder/through", b"x")
        add(out, "soft", type=tarfile.SYMTYPE, linkname=str(outside / "kept"))
        add(out, "soft", b"x")
        add(out, "hard", type=tarfile.LNKTYPE, linkname="../" * 20 + f"{outside}/kept")
        add(out, "hard", b"x")
        add(out, "pipe", type=tarfile.FIFOTYPE)
        add(out, "run/experiment.xml", type=tarfile.SYMTYPE, linkname="../.store/data")
        add(out, ".store/data", (worked_example / "experiment.xml").read_bytes())
    assert hpcview.value(archive, "SELECT count FROM notes WHERE name = 'archive_member_skipped'") == 5
    assert hpcview.rows(archive, PROFILE) == hpcview.rows(worked_example, PROFILE)
    assert os.listdir(outside) == ["kept"] and (outside / "kept").read_text() == "kept"


def test_the_size_has_a_limit(hpcview, tmp_path):
    with tarfile.open(tmp_path / "large.tar.gz", "w:gz") as out:
        add(out, "zeros", bytes(3_000_000))
    message = hpcview.run("info", tmp_path / "large.tar.gz", status=1, env={"HPCVIEW_UNPACK_MB": "2"}).stderr
    assert "large.tar.gz: unpacks to more than the limit of 2.00 MB" in message and "HPCVIEW_UNPACK_MB" in message
    assert not leftovers(hpcview)


@pytest.mark.parametrize("name", ["run.tar", "run.tar.gz", "run.tar.xz", "run.zip"])
def test_a_cut_archive_is_refused(hpcview, tmp_path, name):
    archive = pack(EXAMPLE, tmp_path / name)
    archive.write_bytes(archive.read_bytes()[:archive.stat().st_size // 2 + 7])
    assert f"{archive}: truncated or damaged" in hpcview.refusal(archive)


def test_errors_name_archive_and_member(hpcview, tmp_path, worked_example):
    archive = pack(worked_example, tmp_path / "run.tar.gz")
    data = bytearray(archive.read_bytes())
    data[-6] ^= 1
    archive.write_bytes(data)
    assert f"{archive}: truncated or damaged" in hpcview.refusal(archive)

    experiment = worked_example / "experiment.xml"
    experiment.write_bytes(experiment.read_bytes()[:-200])
    assert f"{archive}/run/experiment.xml: " in hpcview.refusal(pack(worked_example, archive))
    experiment.rename(worked_example / "notes").write_text("no run")
    (worked_example / "README").write_text("nor this")
    assert f"{archive}/run: no run of a known format" in hpcview.refusal(pack(worked_example, archive))
