"""Workbooks in pandas, which reads them with openpyxl."""
import pytest
from support.capture import Capture
from support.commands import pdconv


def test_names_that_look_like_escapes():
    pandas = pytest.importorskip("pandas")
    names = ["__x64_sys_read", "a_x0041_b", "_x9_", "<& _x005F_x0042_ "]
    capture = Capture()
    for pid, name in enumerate(names, 1):
        capture.comm(name, pid)
        capture.sample(pid, pid=pid)
    pdconv(capture.save(), "-o", "out.xlsx")
    assert list(pandas.read_excel("out.xlsx", "Samples")["comm"]) == names
