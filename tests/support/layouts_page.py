"""Rewrites the tables of docs/layouts.md from the declarations: `uv run python -m tests.support.layouts_page`."""

from pathlib import Path

from domain.detection import RULES
from domain.layouts import LAYOUTS, PROFILES
from domain.layouts.model import Need

PAGE = Path(__file__).parents[2] / "docs" / "layouts.md"
MARK = "<!-- Generated from here on. Do not edit: uv run python -m tests.support.layouts_page -->"

REQUIRED = {Need.CELL: "yes", Need.COLUMN: "the header only", Need.OPTIONAL: ""}


def listed(names, between=", "):
    return between.join(f"`{name}`" for name in names)


def table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def condition(rule):
    signs = {
        "a sheet named": rule.sheets,
        "a column": rule.columns,
        "the name contains": rule.names,
        "the name has the word": rule.words,
    }
    text = "; or ".join(f"{sign} {listed(texts, ' or ')}" for sign, texts in signs.items() if texts)
    if rule.yields_to:
        text += f". It yields to {listed(rule.yields_to, ' or ')} if that rule holds too and a sheet has its columns"
    return text


def scope(of):
    if of.continuous:
        text = f"each `{of.group}` in the workbook, from its first `{of.date}` to its last"
    else:
        text = f"each {listed(filter(None, (of.group, of.date)), ' and ')} in the workbook"
    if not of.guard:
        return f"{text}; nothing is ever removed"
    if of.shared:
        text += "; it removes only rows that it wrote"
    if of.spared:
        text += ", and never one whose `{}` is `{}`".format(*of.spared)
    return f"{text}. Removing more than {of.guard.rows} rows and {of.guard.percent}% waits for an administrator"


def field_row(field):
    empty = f"`{field.default}` if absent" if field.default else REQUIRED[field.need]
    return ", ".join(field.headers) or "(none)", f"`{field.column}`", field.kind.replace("_", " "), empty


def section(layout):
    tipos = [tipo for tipo, profile in PROFILES.items() if layout in profile.layouts]
    tables = (layout.table, *(register.table for register in layout.registers))
    facts = [
        f"Read from {listed(tipos, ' and ')}.",
        *(f"Writes `{each.name}`, by {listed(each.key)}." for each in tables),
        f"Scope: {scope(layout.scope)}.",
    ]
    if nested := layout.nested:
        facts.append(f"`{nested.column}` is a JSON list with an item per row, sorted by `{nested.sorted_by}`.")
    if layout.public:
        facts.append("A public register: a bad optional cell is only a warning, and the first row of a key stands.")
    fields = table(("headers", "column", "kind", "required"), map(field_row, layout.fields))
    return "\n\n".join((f"## {layout.title}", "\n".join(f"- {fact}" for fact in facts), fields))


def tipo_row(rule):
    profile = PROFILES[rule.tipo]
    layouts = ", ".join(f"[{each.title}](#{each.title.lower().replace(' ', '-')})" for each in profile.layouts)
    return f"`{rule.tipo}`", condition(rule), layouts, f"`{profile.file_name}.xlsx`"


def page():
    prose = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    tipos = table(("tipo", "detected by", "layouts", "template"), map(tipo_row, RULES))
    return "\n\n".join((prose + MARK, tipos, *map(section, LAYOUTS.values()))) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
