"""The commands in docs/recipes.md."""
import re

from support.commands import ROOT


def recipes() -> list[str]:
    return re.findall(r"```sh\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.DOTALL)
