#!/usr/bin/env python3
"""Checks the includes under the current folder against the layers of docs/architecture.md."""

import graphlib
import re
import sys
from pathlib import Path

# A folder may use only those on later rows. Within one folder, files may use each other.
LAYERS: list[list[str]] = [
    ["tools/cli", "tools/mpi", "tools/package"],
    ["tools/job"],
    ["tools/attach"],
    ["tools/report", "tools/export", "tools/import"],
    ["tools/analyse/runs"],
    ["tools/analyse"],
    ["tools/analyse/findings"],
    ["tools/analyse/causes"],
    ["tools/analyse/gpu"],
    ["tools/analyse/waits", "tools/analyse/io"],
    ["tools/analyse/profile"],
    ["tools/convert", "tools/collect"],
    ["tools/match", "tools/patch"],
    ["tools/spool", "tools/otf2", "tools/symbols", "tools/filter"],
    ["tools/base"],
]
ROWS: dict[str, int] = {folder: row for row, folders in enumerate(LAYERS) for folder in folders}
INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)


def layer_of(path: str) -> str | None:
    folders = [folder for folder in ROWS if path.startswith(folder + "/")]
    return max(folders, key=len) if folders else None


def is_format(path: str) -> bool:
    return path.startswith("shim/format") or path == "shim/interfaces.def"


def objection(user: str, used: str) -> str | None:
    """Why `user` must not include `used`."""
    if is_format(used):
        return None
    if is_format(user):
        return "the format is shared with the tools, and includes only itself"
    if user.startswith("shim/"):
        return None if used.startswith("shim/") else "the recorder uses nothing outside shim/"
    if user.startswith("wrappers/"):
        allowed = used.startswith("wrappers/") or used in ("shim/shim.h", "shim/tracerun.h")
        return None if allowed else "wrappers see the recorder through shim/shim.h alone"

    own, other = layer_of(user), layer_of(used)
    if own is None:
        return "its folder has no place in the layers"
    if other is None:
        return "of the traced process's code, the tools use only shim/format/"
    if own != other and ROWS[other] <= ROWS[own]:
        return f"{other}/ is not below {own}/"
    return None


def unit_of(path: str) -> str:
    """A header and its source count as one."""
    return re.sub(r"\.[chS]$", "", path)


def main() -> int:
    faults: list[str] = []
    uses: dict[str, set[str]] = {}

    for top in ("shim", "wrappers", "tools"):
        for file in sorted(Path(top).rglob("*.[chS]")):
            user = file.as_posix()
            for used in INCLUDE.findall(file.read_text()):
                if not Path(used).exists():
                    # The build generates the others. One beside its user would escape the rules.
                    if (file.parent / used).exists():
                        faults.append(f"{user} must name {used} from the top of the project")
                    continue
                why = ".." in used and "a path must not go up" or objection(user, used)
                if why:
                    faults.append(f"{user} must not include {used}: {why}")
                if unit_of(used) != unit_of(user):
                    uses.setdefault(unit_of(user), set()).add(unit_of(used))

    while True:
        try:
            graphlib.TopologicalSorter(uses).prepare()
            break
        except graphlib.CycleError as error:
            circle: list[str] = error.args[1][::-1]
            faults.append("these include each other in a circle: " + " -> ".join(circle))
            uses[circle[0]].discard(circle[1])

    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
