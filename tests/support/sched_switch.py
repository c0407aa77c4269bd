"""A constructed capture of the sched_switch tracepoint."""
from support.capture import BASIC, RAW, Capture, Event


def sched_switch_capture() -> Capture:
    """Its samples' raw data is three ints: common_type (7), prev_state and next_pid."""
    capture = Capture("<", Event("sched:sched_switch", BASIC | RAW, type=2, config=7))
    add_formats(capture, {"sched_switch": ["prev_state", "next_pid"]})
    return capture


def add_formats(capture: Capture, tracepoints: dict[str, list[str]]) -> None:
    """Their ids count from 7, and their fields are ints that follow common_type."""
    formats = b""
    for number, (tracepoint, fields) in enumerate(tracepoints.items(), 7):
        text = f"name: {tracepoint}\nID: {number}\nformat:\n" + "".join(
            f"\tfield:int {name};\toffset:{4 * place};\tsize:4;\tsigned:1;\n" + "\n" * (place in (0, len(fields)))
            for place, name in enumerate(["common_type", *fields])) + 'print fmt: ""\n'
        formats += capture.words(len(text)) + text.encode()
    capture.features[1] = b"\x17\x08Dtracing0.6\0" + capture.pack(
        "BBI20s21sII6sI", 0, 8, 4096, b"header_page", b"header_event", 0, 1, b"sched", len(tracepoints)
    ) + formats + bytes(16)
