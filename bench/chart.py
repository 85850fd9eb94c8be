#!/usr/bin/env python3
"""Draws the totals that `run.py --json` saved as bar charts, in SVG on standard output."""
import argparse
import json
from html import escape
from pathlib import Path
from typing import Iterator

OURS, THEIRS, NEUTRAL, INK = "#1f6fb2", "#d9822b", "#9aa3ab", "#24292f"
# Title, key, scale, and the column that the tools are set against.
PANELS = (
    ("Varying locations", "locations", 1.0, "Input"),
    ("Varying components", "components", 1.0, "Input"),
    ("Instructions", "instructions", 1.0, "Input"),
    ("Time, ms", "microseconds", 1e-3, "Floor"),
)
TOOLS = ("SPIRV-Tools", "spvlink", "SPIRV-Tools -O", "spvlink -O")
PANEL_WIDTH, PANEL_HEIGHT, LABEL_WIDTH, BAR_WIDTH, ROW_HEIGHT = 410, 160, 115, 220, 23


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def panel(title: str, values: dict[str, float]) -> Iterator[str]:
    yield text(16, 26, title, 'font-weight="bold"')
    for row, (name, value) in enumerate(values.items()):
        top = 38 + row * ROW_HEIGHT
        width = max(1, BAR_WIDTH * value / (max(values.values()) or 1))
        color = OURS if name.startswith("spvlink") else THEIRS if name in TOOLS else NEUTRAL
        yield text(LABEL_WIDTH, top + 13, name, 'text-anchor="end"')
        yield (f'<rect x="{LABEL_WIDTH + 8}" y="{top}" width="{width:.1f}" height="17" '
               f'fill="{color}"/>')
        digits = 0 if value >= 100 or value == int(value) else 1
        yield text(LABEL_WIDTH + 14 + width, top + 13, f"{value:,.{digits}f}")


def chart(results: dict) -> Iterator[str]:
    width, height = 2 * PANEL_WIDTH, 2 * PANEL_HEIGHT + 34
    caption = f"Totals over {results['caption']}. Shorter is better."
    yield (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
           f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" fill="{INK}">')
    yield f"<title>{escape(caption)}</title>"
    yield '<rect width="100%" height="100%" fill="white"/>'
    for index, (title, key, scale, baseline) in enumerate(PANELS):
        yield f'<g transform="translate({index % 2 * PANEL_WIDTH} {index // 2 * PANEL_HEIGHT})">'
        yield from panel(title, {name: results["totals"][name][key] * scale
                                 for name in (baseline, *TOOLS)})
        yield "</g>"
    yield text(16, height - 12, caption, 'font-size="12"')
    yield "</svg>"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the file that run.py --json wrote")
    path = parser.parse_args().results
    try:
        print("\n".join(chart(json.loads(path.read_text()))))
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.exit(1, f"{path}: not the output of run.py --json: {error}\n")


if __name__ == "__main__":
    main()
