"""The Makefile's search for optional libraries, and the installer of packages."""
import os
import subprocess
from pathlib import Path

from support.commands import ROOT

# Stands for Zydis 3, which has the header and not the function.
OLD_ZYDIS = "int ZydisDecoderDecodeBuffer(void);\n"
DECLARED = """
$(call optional,HERE,here,libhere-dev,math.h,cos,-lm)
$(call optional,NO_HEADER,headless,libheadless-dev,no/such.h,cos,-lm)
$(call optional,NO_LIBRARY,unlinked,libunlinked-dev,math.h,cos,-lno-such)
show: $(BUILD)/flags
\t@echo $(DEFINES) $(LIBRARIES)
"""


def make(*arguments):
    """With three more libraries, and an old Zydis in front of the system's."""
    Path("include/Zydis").mkdir(parents=True, exist_ok=True)
    Path("include/Zydis/Decoder.h").write_text(OLD_ZYDIS)
    Path("more.mk").write_text(DECLARED)
    here = Path.cwd()
    return subprocess.run(["make", "-C", ROOT, "-f", "Makefile", "-f", here / "more.mk", f"BUILD={here}/build",
                           f"CPPFLAGS=-I{here}/include", "show", *arguments],
                          env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)


def test_missing_or_old_library_is_named_and_left_out():
    result = make()
    assert result.returncode == 0, result.stderr
    flags = set(result.stdout.split())
    assert "-DPD_HAVE_HERE" in flags
    assert not flags & {"-DPD_HAVE_ZYDIS", "-lZydis", "-DPD_HAVE_NO_HEADER", "-DPD_HAVE_NO_LIBRARY", "-lno-such"}
    for lack in "x86-instructions: libzydis-dev", "headless: libheadless-dev", "unlinked: libunlinked-dev":
        assert f"{lack} is missing or too old" in result.stderr
    assert "libhere-dev" not in result.stderr


def test_complete_build_fails_without_a_library():
    result = make("COMPLETE=1")
    assert result.returncode == 2 and "is missing or too old" in result.stderr


def test_minimal_build_looks_for_none():
    result = make("MINIMAL=1", "COMPLETE=1")
    assert (result.returncode, result.stderr) == (0, "") and "PD_HAVE" not in result.stdout


def installer(*packages):
    """Runs it on a system whose apt knows only 'known', and fails if it is run twice at once."""
    fakes = {"dpkg-query": "exit 1",
             "sudo": 'exec "$@"',
             "apt-cache": '[ "$2" != known ] || echo "  Candidate: 1.0"',
             "apt-get": 'mkdir busy || exit 100; echo "$*" >> calls; sleep 0.1; rmdir busy'}
    for name, script in fakes.items():
        if not Path(name).exists():
            Path(name).write_text(f"#!/bin/sh\n{script}\n")
            Path(name).chmod(0o755)
    return subprocess.Popen([ROOT / ".ci/install-packages", *packages], stdout=subprocess.PIPE, text=True,
                            env={"PATH": f"{Path.cwd()}:{os.environ['PATH']}"})


def test_package_that_the_system_lacks_is_passed_over():
    run = installer("needed", "--if-available", "unknown", "known")
    assert "has no unknown" in run.communicate()[0] and run.returncode == 0
    assert Path("calls").read_text().endswith(" needed known\n")


def test_installers_wait_for_each_other():
    runs = [installer(name) for name in ("first", "second")]
    assert [(run.communicate()[0], run.returncode) for run in runs] == \
        [("Installing first\n", 0), ("Installing second\n", 0)]
