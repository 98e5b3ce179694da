"""One-page invoices into one workbook: the time and memory for each quarter of them, and how many rows are right."""

import random
import tempfile
import time
from argparse import Namespace
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import openpyxl
import psutil
from reportlab.pdfgen.canvas import Canvas

from offline_agent.agent import Budget, Job, Person, run_job
from offline_agent.catalog import ModelFile
from offline_agent.engine import EngineSettings, load_model
from offline_agent.runs.events import Decided
from offline_agent.units import MIB

_GOAL = "Make invoices.xlsx from the PDFs in invoices, with the columns number, supplier and total"
_SUPPLIERS = ["Nordfix Tools Ltd", "Harbour Paper Co", "Green Lane Catering", "Müller & Söhne GmbH", "City Couriers"]
_COUNT, _QUARTER = 100, 25


class _Stopwatch(Person):
    def __init__(self) -> None:
        self.marks: list[tuple[float, int]] = []

    def show(self, event: object) -> None:
        if isinstance(event, Decided) and event.purpose in ("headings", "fields"):
            self.marks.append((time.monotonic(), psutil.Process().memory_info().rss // MIB))


def main(given: Namespace, file: ModelFile, settings: EngineSettings) -> None:
    with tempfile.TemporaryDirectory() as name, load_model(given.model, settings) as model:
        folder, watch = Path(name, "work"), _Stopwatch()
        (folder / "invoices").mkdir(parents=True)
        truth = {_invoice(folder / "invoices" / f"document ({at}).pdf", random.Random(at)) for at in range(_COUNT)}
        job = Job((_GOAL,), folder, budget=Budget(seconds=7200), apply="yes")
        result = run_job(job, model, watch, runs_dir=Path(name, "runs"))
        headings, *rows = openpyxl.load_workbook(folder / "invoices.xlsx").active.values
    print(f"{result.status}: {len(truth & {*rows})} of {_COUNT} rows are right, after {len(watch.marks) - 1} requests")
    print(f"the headings are {headings}; some wrong rows: {[row for row in rows if row not in truth][:3]}")
    for (start, _), (end, size) in pairwise(watch.marks[::_QUARTER]):
        print(f"{_QUARTER} requests in {end - start:.0f} s, then {size} MiB")


def _invoice(path: Path, chance: random.Random) -> tuple[str, str, float]:
    number, supplier = f"{chance.choice(['INV', 'RE'])}-{chance.randint(1000, 99999)}", chance.choice(_SUPPLIERS)
    items = [(item, chance.randint(1, 8), chance.randint(5, 240)) for item in ("Materials", "Labour", "Delivery")]
    net = sum(count * price for _, count, price in items)
    lines: list[Sequence[object]] = [
        [supplier],
        [f"{chance.randint(1, 90)} Station Road, Leeds"],
        [f"Invoice no. {number}", "", f"Date: 2024-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"],
        ["Bill to: Oak Studio", "", f"Your order: PO-{chance.randint(100, 999)}"],
        ["Item", "Qty", "Price", "Amount"],
        *([item, count, f"{price:.2f}", f"{count * price:,.2f}"] for item, count, price in items),
        ["", "", "Subtotal", f"{net:,.2f}"],
        ["", "", "VAT 20%", f"{net * 0.2:,.2f}"],
        ["", "", chance.choice(["Total", "Total due", "Amount payable"]), f"£{net * 1.2:,.2f}"],
    ]
    canvas = Canvas(str(path))
    for row, line in enumerate(lines):
        for column, cell in enumerate(line):
            canvas.drawString(60 + 120 * column, 780 - 24 * row, str(cell))
    canvas.save()
    return number, supplier, round(net * 1.2, 2)
