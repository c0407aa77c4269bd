"""Running a command as a container does."""
import subprocess

import pytest

UNSHARE = ["unshare", "--pid", "--mount", "--fork", "--kill-child", "--mount-proc"]


def contained(script: str, setup: str = ":") -> list[str]:
    """A command that runs @script as pid 1, in its own /mnt with a copy of this folder, and with its own /tmp."""
    whole = f"mount -t tmpfs none /mnt && cp -r . /mnt && cd /mnt && {setup} && mount -t tmpfs none /tmp && {script}"
    probe = subprocess.run([*UNSHARE, "mount", "-t", "tmpfs", "none", "/mnt"], capture_output=True)
    if probe.returncode:
        pytest.skip("no namespaces here: " + probe.stderr.decode(errors="replace"))
    return [*UNSHARE, "sh", "-c", whole]
