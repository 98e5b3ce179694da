"""Whether tables at the size limit can be changed under the sandbox's default caps: python -m benchmarks.tables

Each job runs in a process of its own. Its CPU time is also given as a ratio to plain pandas, which keeps no spelling.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from offline_agent.folders import bundled
from offline_agent.units import MIB

_SIZE = 32 * MIB - 100
_chance = random.Random(0)
_SHAPES: dict[str, tuple[str, Callable[[int], str]]] = {
    "orders": (
        "id,day,customer,n,price",
        lambda n: (
            f"{n},{n % 28 + 1}/{n % 12 + 1}/2024,Customer {_chance.randrange(50_000)},{n % 9},"
            f"${_chance.uniform(1, 999):.2f}"
        ),
    ),
    "readings, all different": (
        "id,n,b,price",
        lambda n: f"{n},{_chance.uniform(0, 999):.4f},{_chance.uniform(0, 999):.4f},{_chance.uniform(0, 999):.4f}",
    ),
}
_PLAIN = "import pandas as pd; pd.read_csv('t.csv').sort_values('price').to_csv('new.csv', index=False)"
_READ = "from tables import *; df = read_table('t.csv'); "
_JOBS = {
    "sort into a new file": _READ + "write_table(df.sort_values('price'), 'new.csv')",
    "the same in SQL": "import sql; sql.save('new.csv', [], 'SELECT * FROM t ORDER BY price', t=(['t.csv'], None))",
    "sort in place": _READ + "write_table(df.sort_values('price', ignore_index=True), 't.csv')",
    "change a column in place": _READ + "write_table(df.assign(price=df.price * 2), 't.csv')",
}


def _measure(code: str, folder: str) -> tuple[float, int]:
    """CPU seconds, and the peak in MiB."""
    variables = os.environ | {"PYTHONPATH": str(bundled("sandbox") / "tools")}
    process = subprocess.Popen([sys.executable, "-B", "-c", code], cwd=folder, env=variables)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {code}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def main() -> None:
    for shape, (header, row) in _SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            with Path(folder, "t.csv").open("w") as file:
                size, rows = file.write(header + "\n"), 0
                while size < _SIZE:
                    size, rows = size + file.write(row(rows) + "\n"), rows + 1
            plain, _ = _measure(_PLAIN, folder)
            for job, code in _JOBS.items():
                seconds, peak = _measure(code, folder)
                print(f"{shape}, {rows:,} rows, {job}: {seconds:.0f} s ({seconds / plain:.1f} x pandas), {peak} MiB")


if __name__ == "__main__":
    main()
