"""Finds a fault of CUDA's assembler in compiled kernels. It needs cuobjdump and nvdisasm.

A warp's lanes share its uniform registers. At a YIELD, lanes that took another branch may run, and write
those. So a value that is read after a YIELD must not be kept across it in a register that other code writes.
"""

import re
import subprocess
import sys
from typing import NamedTuple

_LINE = re.compile(r"/\*([0-9a-f]{4,})\*/\s+(@!?U?P\w+ )?\s*([\w.]+) ?([^;]*);")
_UNIFORM = re.compile(r"\bU[RP]\d+")
_BARRIERS = ("WARPSYNC.ALL", "BAR.")
_BYTES = 16


class Instruction(NamedTuple):
    address: int
    name: str
    reads: set[str]
    writes: set[str]
    guarded: bool
    target: int | None
    falls_through: bool


def pair_of(register: str) -> set[str]:
    return {register, f"UR{int(register[2:]) + 1}"}


def parse(address: str, guard: str, name: str, rest: str) -> Instruction:
    operands = rest.split(",")
    root = name.split(".")[0]
    outputs = 0
    if root.startswith("U") or root in ("R2UR", "S2UR", "REDUX", "VOTEU", "LDCU"):
        outputs = 1
        while outputs < len(operands) - 1 and re.fullmatch(r" ?U?P[T\d]", operands[outputs]):
            outputs += 1
        outputs += root == "R2UR" and operands[0].startswith("P")
    writes = set(_UNIFORM.findall(",".join(operands[:outputs])))
    reads = set(_UNIFORM.findall(guard + ",".join(operands[outputs:])))
    if re.search(r"ULDC.64|LDCU.64|UIMAD.WIDE", name):
        writes = {
            each for register in writes for each in (pair_of(register) if "R" in register else {register})
        }
    reads |= {each for register in re.findall(r"desc\[(UR\d+)", rest) for each in pair_of(register)}
    target = re.search(r"0x([0-9a-f]+)\s*$", rest) if root in ("BRA", "CALL") else None
    ends = root in ("BRA", "EXIT", "RET") and not guard and len(operands) == 1
    return Instruction(
        int(address, 16), name, reads, writes, bool(guard), target and int(target[1], 16), not ends
    )


def exposed(code: list[Instruction]) -> list[tuple[int, set[str]]]:
    """Gives the YIELDs across which such a value is kept."""
    live: dict[int, set[str]] = {each.address: set() for each in code}
    changed = any(each.name == "YIELD" for each in code)
    while changed:
        changed, after = False, set[str]()
        for each in reversed(code):
            out = (after if each.falls_through else set()) | live.get(each.target or -1, set())
            # A guarded write is taken to have the guard of the reads that follow.
            after = each.reads | (out - each.writes)
            changed |= after != live[each.address]
            live[each.address] = after
    yields = [each.address for each in code if each.name == "YIELD" and live[each.address]]
    return [(address, kept) for address in yields if (kept := live[address] & written_after(code, address))]


def written_after(code: list[Instruction], start: int) -> set[str]:
    """What other lanes can write before they come to a barrier that waits for the whole warp."""
    at = {each.address: each for each in code}
    written, seen, pending = set[str](), set[int](), [start]
    while pending:
        each = at.get(pending.pop())
        if not each or each.address in seen or (each.name.startswith(_BARRIERS) and not each.guarded):
            continue
        seen.add(each.address)
        written |= each.writes
        pending += [each.address + _BYTES] * each.falls_through + ([each.target] if each.target else [])
    return written


def main() -> None:
    faults = 0
    for path in sys.argv[1:]:
        listing = subprocess.run(
            ["cuobjdump", "-sass", path], stdout=subprocess.PIPE, text=True, check=True
        ).stdout
        for kernel in listing.split("Function : ")[1:]:
            for address, kept in exposed([parse(*line) for line in _LINE.findall(kernel)]):
                registers = ", ".join(sorted(kept))
                print(f"{path}: {kernel.split()[0]} keeps {registers} across the YIELD at {address:#x}")
                faults += 1
    sys.exit(faults > 0)


if __name__ == "__main__":
    main()
