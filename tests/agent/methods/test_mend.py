import pytest

from offline_agent.agent.methods.mend import found_anywhere, mended

READER = "from tables import allow_old_pandas\nfrom tables import read_table\nallow_old_pandas()\n"


@pytest.mark.parametrize(
    ("written", "run"),
    [
        ("math.sqrt(4)", "import math\nprint(math.sqrt(4))\n"),
        ("d = 1\nd[0] = d[0].dropna()", "d = 1\nd[0] = d[0].dropna()\nd = d.dropna(subset=[0])\nprint(d)\n"),
        ("x = 1 + 1", "x = 1 + 1\nprint(x)\n"),
        ("total_of_orders = 1\n\nprint(total_of_order)", "total_of_orders = 1\nprint(total_of_orders)\n"),
        ("print(pd.read_csv('a.csv', sep=','))", f"{READER}print(read_table('a.csv'))\n"),
        (
            "d = 1\nd['a'].fillna(0, inplace=True)\nprint(d.resample('M'))",
            "d = 1\nd['a'] = d['a'].fillna(0)\nprint(d.resample('ME'))\n",
        ),
        ("n = ''\nif n.startswith('OLD_'):\n    print(n[3:])", "n = ''\nif n.startswith('OLD_'):\n    print(n[4:])\n"),
        ('r = {}\nprint(f"n: {r["a"]}", "{x}")', "r = {}\nprint(f\"n: {r['a']}\", '{x}')\n"),
        ("s = 1\nprint(s.head(1).name)", "s = 1\nprint(s.index[0])\n"),
        ("p = 1\np.mkdir()\nprint(move(p, p))", "from chores import move\np = 1\npass\nprint(move(p, p))\n"),
        (
            "df = 1\ndf.to_csv('b.csv', index=False)",
            "from tables import write_table\ndf = 1\nwrite_table(df, 'b.csv')\n",
        ),
        ("df = 1\ndf.to_csv('b.csv', sep=';')", "df = 1\ndf.to_csv('b.csv', sep=';')\n"),
        ("print(max(1, 2)", "print(max(1, 2))\n"),
        ("print((", "print(("),
    ],
)
def test_slips_are_mended_and_choices_are_kept(written, run):
    assert mended(written, prints=True, tolerant=True) == run


def test_startswith_is_widened_only_where_no_line_starts_that_way():
    code = "line.startswith('WARN')"
    assert found_anywhere(code, ["10:00 WARN low"]) == "('WARN' in line)"
    assert found_anywhere(code, ["WARN low\nINFO no WARN"]) == code
