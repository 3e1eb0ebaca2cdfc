#!/usr/bin/env python3
"""Types at joke in Wine's console. Usage: windows_console.py WINE JOKE.EXE"""

import os
import pty
import re
import select
import sys
import termios

# Turns a hang into a failure.
PATIENCE = 120
ESCAPE = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")


def converse(arguments: list[str], *turns: tuple[str, str]) -> int:
    """Waits for each turn's first text, and then types its second. Gives the status."""
    pid, terminal = pty.fork()
    if pid == 0:
        # Otherwise an Enter that comes before Wine has taken the terminal would be a line feed.
        modes = termios.tcgetattr(0)
        modes[0] &= ~termios.ICRNL
        termios.tcsetattr(0, termios.TCSANOW, modes)
        os.execv(sys.argv[1], [*sys.argv[1:], *arguments])
    for awaited, typed in turns:
        seen = b""
        while awaited.encode() not in ESCAPE.sub(b"", seen):
            if not select.select([terminal], [], [], PATIENCE)[0]:
                sys.exit(f"{arguments}: waited for {awaited!r}, and saw {seen!r}")
            seen += os.read(terminal, 4096)
        os.write(terminal, typed.encode())
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


LINE = """console.log(`tty:${process.stdout.isTTY}:é`);
process.stdin.once("data", (line) => { console.log(`got:${line}`.toUpperCase()); process.exit(3) })"""
assert converse(["-e", LINE], ("tty:true:é", "zoë\r"), ("GOT:ZOË", "")) == 3

RAW = """process.stdin.setRawMode(true).once("data", ([key]) => process.exit(key));
console.log("raw")"""
assert converse(["-e", RAW], ("raw", "a")) == ord("a")

HEARD = """process.on("SIGINT", () => process.exit(4)); setInterval(() => {}, 1000);
console.log("listening")"""
assert converse(["-e", HEARD], ("listening", "\x03")) == 4

converse(["-e", "console.log('busy'); for (;;);"], ("busy", "\x03"))

LOOP = "console.log(6 * 7); for (;;);\r"
assert (
    converse([], (">", LOOP), ("42", "\x03"), ("nterrupted", "process.exit(6)\r")) == 6
)
print("ok")
