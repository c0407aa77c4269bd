#!/usr/bin/env python3
"""complete_in_zsh.py FOLDER LINE: types LINE and a tab into zsh, and prints what the line becomes.

FOLDER holds the completion function.
"""
import os
import pty
import re
import shlex
import subprocess
import sys

SETUP = """
fpath=({folder} $fpath)
autoload -U compinit && compinit -D -u
unsetopt auto_list
show() {{ print -r -- $'\\n'"<$BUFFER>"; exit }}
zle -N show && bindkey '^A' show
"""


def complete(folder: str, line: str) -> str:
    screen, terminal = pty.openpty()
    shown = b""
    with subprocess.Popen(["timeout", "--foreground", "60", "zsh", "-f", "-i"],
                          stdin=terminal, stdout=terminal, stderr=terminal):
        os.close(terminal)
        os.write(screen, (SETUP.format(folder=shlex.quote(folder)) + line + "\t\x01").encode())
        while not (result := re.search(rb"\n<(.*)>\r", shown)):
            shown += os.read(screen, 4096)
    return result[1].decode()


print(complete(*sys.argv[1:]))
