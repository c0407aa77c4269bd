"""Libraries inside an APK, deleted files, and a flat --symfs folder."""
import zipfile
from pathlib import Path

import pytest
from support.commands import pdconv, samples
from support.programs import (BASE, SOURCE, build_id, capture_of, host_capture, library, map_code, names, place,
                              segments, statuses, symbol_addresses)

APK, MEMBER = "/data/app/demo-1/base.apk", "lib/arm64-v8a/libdemo.so"
BOTH = ["exported", "hidden"]
LARGER = SOURCE + '__asm__(".text\\n .skip 20000");'


def pack(members, path="root" + APK, compression=zipfile.ZIP_STORED):
    """As zipalign -p does, it starts each member on a page. Returns where."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as apk:
        apk.writestr("classes.dex", b"dex\n" * 999, zipfile.ZIP_DEFLATED)
        for name, file in members.items():
            member = zipfile.ZipInfo(name)
            member.extra = bytes(-(apk.start_dir + 30 + len(name)) % 4096)
            apk.writestr(member, file.read_bytes(), compression)
    return {name: Path(path).read_bytes().find(file.read_bytes()) for name, file in members.items()}


@pytest.mark.parametrize("with_build_id", [False, True])
@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_library_that_simpleperf_names_inside_an_apk(with_build_id, compression):
    built = library()
    pack({MEMBER: built}, compression=compression)
    capture = capture_of(built, recorded_path=f"{APK}!/{MEMBER}", with_build_id=with_build_id).save()
    assert names(capture, "--symfs", "root") == BOTH
    assert names(capture, "--symfs", Path("root" + APK).parent) == (BOTH if with_build_id else [None, None])


def test_an_apk_of_another_build_or_cut_short_gives_no_names():
    capture = capture_of(library(), recorded_path=f"{APK}!/{MEMBER}").save()
    pack({MEMBER: library("other.so", LARGER)})
    assert statuses(capture, "--symfs", "root") == ["wrong_build"]
    Path("root" + APK).write_bytes(Path("root" + APK).read_bytes()[:9000])
    assert statuses(capture, "--symfs", "root") == ["not_found"]


def test_mappings_of_the_apk_itself_are_told_apart_by_their_offsets():
    members = {MEMBER: library(), "lib/arm64-v8a/libother.so": library("other.so", SOURCE.replace("hidden", "other"))}
    starts, capture = pack(members), host_capture()
    for time, ((name, file), function) in enumerate(zip(members.items(), ["hidden", "other"]), 1):
        [(offset, address, size, _, _)] = [segment for segment in segments(file) if segment[4]]
        capture.mmap(APK, BASE * time + address, size, starts[name] + offset, time=time)
        capture.sample(time, BASE * time + symbol_addresses(file)[function])
    pdconv(capture.save(), "--symfs", "root", "--embed-symbols", "-o", "embedded.data")
    for arguments in ["capture.data", "--symfs", "root"], ["embedded.data"]:
        assert [(each["dso"], each.get("symbol")) for each in samples(*arguments)] == [
            ("libdemo.so", "hidden"), ("libother.so", "other")]
    capture.build_id(f"{APK}!/{MEMBER}", build_id(members["lib/arm64-v8a/libother.so"]))
    assert names(capture.save(), "--symfs", "root") == [None, "other"]


@pytest.mark.parametrize("name", ["libdemo.so", "libdemo.so (deleted)"])
def test_a_deleted_file_is_found_under_symfs(name):
    built = place(library(), f"root/opt/app/{name}")
    capture = capture_of(built, recorded_path="/opt/app/libdemo.so (deleted)", with_build_id=False)
    assert names(capture.save(), "--symfs", "root") == BOTH


def test_a_file_without_a_build_id_is_found_by_name_if_only_one_fits():
    built, larger = library(), library("larger.so", LARGER)
    capture = capture_of(built, with_build_id=False).save()
    place(larger, "flat/libdemo.so")
    place(built, "flat/librenamed.so")
    assert statuses(capture, "--symfs", "flat") == ["unverified"]
    place(built, "flat/one/libdemo.so")
    assert names(capture, "--symfs", "flat") == names(capture, "--symfs", "flat/one") == BOTH
    place(library("twin.so", SOURCE.replace("hidden", "twin")), "flat/two/libdemo.so")
    assert statuses(capture, "--symfs", "flat") == ["unverified"]


def test_a_name_is_not_enough_where_two_recorded_files_have_it():
    built = place(library(), "flat/libdemo.so")
    capture = host_capture()
    map_code(capture, built, "/opt/other/libdemo.so")
    capture.records += capture_of(built, with_build_id=False).records
    assert names(capture.save(), "--symfs", "flat") == [None, None]
