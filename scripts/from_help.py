"""from_help.py HPCVIEW TEMPLATE OUTPUT: fills in the manual page or a shell's completion from what --help prints.

The program's tables of options are thereby the only list of them.
"""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

COMMAND = re.compile(r"^  ([a-z]+) .*?([A-Z][a-z].*)$", re.M)
OPTION = re.compile(r"^  (?:(-\w),|   ) (--[a-z-]+)(?: (\S+))?\s+(\S.*)$", re.M)


class Option(NamedTuple):
    letter: str
    name: str
    argument: str
    help: str

    def spellings(self) -> list[str]:
        return [self.letter, self.name] if self.letter else [self.name]

    def choices(self) -> list[str]:
        return self.argument.split("|") if re.fullmatch(r"[a-z-]+(\|[a-z-]+)+", self.argument) else []

    def kind(self) -> str:
        """What its value is completed from."""
        if self.choices():
            return "words"
        if self.argument == "DIR":
            return "folders"
        if self.argument == "COMMAND":
            return "programs"
        return "files" if self.argument.startswith(("FILE", "PATH")) else "nothing"


class Command(NamedTuple):
    name: str  # empty for the window
    summary: str
    usage: str
    options: list[Option]

    def kind(self) -> str:
        """What its operands are completed from."""
        if self.usage.endswith("-- COMMAND..."):
            return "programs"
        return "nothing" if self.usage == f"hpcview {self.name} [OPTION...]" else "files"


def read_commands(program: str) -> list[Command]:
    """The window, and then the subcommands."""
    def read(name: str, summary: str) -> tuple[Command, str]:
        text = subprocess.run([program, *name.split(), "--help"], stdout=subprocess.PIPE, encoding="utf-8",
                              check=True).stdout
        usage = text.splitlines()[0].partition(" ")[2]
        return Command(name, summary, usage, [Option(*parts) for parts in OPTION.findall(text)]), text

    window, overview = read("", "")
    return [window, *(read(name, summary)[0] for name, summary in COMMAND.findall(overview))]


def roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("|", r"|\:")
    return "".join(char if char.isascii() else rf"\[u{ord(char):04X}]" for char in text)


def man_options(options: list[Option]) -> str:
    lines = []
    for option in options:
        names = ", ".join(rf"\fB{roff(name)}\fR" for name in option.spellings())
        lines += [".TP", names + (rf" \fI{roff(option.argument)}\fR" if option.argument else ""),
                  rf"\&{roff(option.help)}"]
    return "\n".join(lines)


def man_command(command: Command) -> str:
    own = [option for option in command.options if option.name not in ("--help", "--version")]
    return f'.SS "{roff(command.usage)}"\n{roff(command.summary)}.\n{man_options(own)}'.rstrip()


def bash_case(command: Command) -> str:
    values = "".join(f"      {'|'.join(option.spellings())}) value='{' '.join([option.kind(), *option.choices()])}' ;;\n"
                     for option in command.options if option.argument)
    return (f"  {command.name or '*'})\n"
            f"    options='{' '.join(option.name for option in command.options)}'\n"
            f"    operand='{command.kind()}'\n"
            f"    case $prev in\n{values}    esac ;;")


def zsh_quote(text: str) -> str:
    return "'" + text.replace("'", "'\\''") + "'"


def zsh_specs(option: Option) -> list[str]:
    description = re.sub(r"([][\\])", r"\\\1", option.help)
    action = {"words": f"({' '.join(option.choices())})", "folders": "_files -/", "files": "_files",
              "programs": "_command_names -e", "nothing": " "}[option.kind()]
    value = f":{'value' if option.choices() else option.argument.replace(':', ' ')}:{action}" if option.argument else ""
    return [zsh_quote(f"*{name}{('=' if name == option.name else '+') if value else ''}[{description}]{value}")
            for name in option.spellings()]


def zsh_case(command: Command) -> str:
    start = ""
    if command.kind() == "programs":
        start = "    if (( dashes < CURRENT )); then shift $dashes words; (( CURRENT -= dashes )); _normal; return; fi\n"
    operands = {"programs": "'(-)1:program:_command_names -e' '*:argument:_files'", "files": "'*:run:_files'",
                "nothing": ""}[command.kind()]
    specs = "".join(f"      {spec} \\\n" for option in command.options for spec in zsh_specs(option))
    return f"  {command.name or '*'})\n{start}    _arguments -s -S \\\n{specs}      {operands} && found=0 ;;"


def main() -> None:
    program, template, output = sys.argv[1:]
    window, *commands = read_commands(program)
    version = subprocess.run([program, "--version"], stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    fields = {
        "VERSION": version.strip(),
        "NAMES": " ".join(command.name for command in commands),
        "MAN_OPTIONS": man_options(window.options),
        "MAN_COMMANDS": "\n".join(map(man_command, commands)),
        "BASH_CASES": "\n".join(map(bash_case, [*commands, window])),
        "ZSH_COMMANDS": "\n".join(f"  {zsh_quote(f'{command.name}:{command.summary}')}" for command in commands),
        "ZSH_CASES": "\n".join(map(zsh_case, [*commands, window])),
    }
    text = re.sub(r"@([A-Z_]+)@", lambda match: fields[match[1]], Path(template).read_text(encoding="utf-8"))
    Path(output).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
