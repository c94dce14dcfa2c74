"""How results print, in a terminal and in a notebook."""

from collections.abc import Sequence
from typing import Any

SHOWN_MODES = 10
SHOWN_NAMES = 16


class ModeTable:
    """Gives a `Bottleneck` a summary and a table of its leading modes."""

    def __repr__(self) -> str:
        notes, rows, footer = _summary(self), self._table(), _footer(self) + self._remarks()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
        return "\n".join([*notes, *lines, *footer])

    def _repr_html_(self) -> str:
        from html import escape

        def cells(tag: str, row: Sequence[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"

        def paragraph(lines: Sequence[str]) -> str:
            return f"<p>{'<br>'.join(map(escape, lines))}</p>" if lines else ""

        table = ""
        if rows := self._table():
            body = "".join(cells("td", row) for row in rows[1:])
            table = f"<table><thead>{cells('th', rows[0])}</thead><tbody>{body}</tbody></table>"
        content = paragraph(_summary(self)) + table + paragraph(_footer(self) + self._remarks())
        # The classes keep MathJax from reading names with dollar signs as formulas.
        return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'

    def _columns(self) -> dict[str, list[str]]:
        """Further columns by their headings, with a cell for each mode that is shown."""
        return {}

    def _remarks(self) -> list[str]:
        return []

    def _table(self) -> list[tuple[str, ...]]:
        more = self._columns()
        cells = [tuple(more), *zip(*more.values(), strict=True)]
        return [row + (cells[i] if more else ()) for i, row in enumerate(_rows(self))]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """Spells out control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def listed(names: Sequence[str], limit: int = SHOWN_NAMES) -> str:
    shown = ", ".join(map(printable, names[:limit]))
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def _summary(ib: Any) -> list[str]:
    n, m, modes = ib._core.sizes()
    sizes = f"X has {counted(n, 'variable')} and Y has {m:,}"
    if ib.shape:
        return [f"Bottleneck batch of shape {ib.shape}: {counted(modes, 'mode')} each; {sizes}"]
    lines = [f"Bottleneck: {ib.information:.4f} bits, {counted(modes, 'mode')}; {sizes}"]
    if hasattr(ib, "windows"):
        lines[0] += f"; {counted(ib.windows, 'window')}"
        if ib.dropped_windows:
            lines[0] += f", and {ib.dropped_windows:,} left out at gaps"
    if ib.channels:
        lines.append(f"channels: {listed(ib.channels)}")
    if ib.target_channels and ib.target_channels != ib.channels:
        lines.append(f"target: {listed(ib.target_channels)}")
    return lines


def _rows(ib: Any) -> list[tuple[str, ...]]:
    if ib.shape or not ib.correlations.size:
        return []
    columns = ib.correlations[:SHOWN_MODES], ib.critical_betas, ib._core.mode_information()
    header: list[tuple[str, ...]] = [("mode", "correlation", "critical beta", "bits")]
    return header + [
        (str(i + 1), f"{correlation:.4f}", f"{beta:#.4g}".rstrip("."), f"{bits:.4f}")
        for i, (correlation, beta, bits) in enumerate(zip(*columns, strict=False))
    ]


def _footer(ib: Any) -> list[str]:
    hidden = 0 if ib.shape else ib.correlations.size - SHOWN_MODES
    return [f"and {counted(hidden, 'more mode')}"] if hidden > 0 else []
