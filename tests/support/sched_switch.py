"""A constructed capture of the sched_switch tracepoint."""
from support.capture import BASIC, RAW, Capture, Event


def sched_switch_capture() -> Capture:
    """Its samples' raw data is three ints: common_type (7), prev_state and next_pid."""
    capture = Capture("<", Event("sched:sched_switch", BASIC | RAW, type=2, config=7))
    text = "name: sched_switch\nID: 7\nformat:\n" + "".join(
        f"\tfield:int {name};\toffset:{4 * place};\tsize:4;\tsigned:1;\n" + "\n" * (place != 1)
        for place, name in enumerate(["common_type", "prev_state", "next_pid"])) + 'print fmt: ""\n'
    capture.features[1] = (b"\x17\x08Dtracing0.6\0" + capture.pack(
        "BBI20s21sII6sIQ", 0, 8, 4096, b"header_page", b"header_event", 0, 1, b"sched", 1, len(text))
        + text.encode() + bytes(16))
    return capture
