"""In a process of its own, because the changes to pandas last as long as that does."""

import json
import subprocess
import sys

import pytest

from offline_agent.folders import bundled

TABLE = "name,team,day,points\nAna de Roy,red,2024-01-31,10\nBo Lind,red,2024-02-01,20\nCy Oak,,2024-02-02,60\n"
CASES = {
    "df.name.str.split(' ', 1, expand=True)[1].tolist()": ["de Roy", "Lind", "Oak"],
    r"df.name.str.replace(r'\s+', '_').tolist()": ["Ana_de_Roy", "Bo_Lind", "Cy_Oak"],
    "pd.Series(['a[1]', 'b1']).str.replace('[1]', '').tolist()": ["a", "b1"],
    "[list(half) for half in df.name.str.split(' ', 1).str]": [["Ana", "Bo", "Cy"], ["de Roy", "Lind", "Oak"]],
    "list(df.drop('day', 1))": ["name", "team", "points"],
    "df.groupby('team').sum().to_dict()": {"points": {"red": 30}},
    "df.groupby('team', as_index=False)[['name']].sum().name.tolist()": ["Ana de RoyBo Lind"],
    "list(df.groupby('team')['day', 'points'].max())": ["day", "points"],
    "df[['name', 'points']].mean().to_dict()": {"points": 30},
    "df.team.fillna(method='ffill').tolist()": ["red"] * 3,
    "df.iloc[0][0]": "Ana de Roy",
    "df.append({'points': 5}, ignore_index=True).points.tolist()": [10, 20, 60, 5],
    "df.day.str[:7].tolist()": ["2024-01", "2024-02", "2024-02"],
    "df.loc.__setitem__((df.points > 20, 'points'), 60.5) or df.points.tolist()": [10, 20, 60.5],
    "df.set_index('points').name[1]": "KeyError",
    "(df.points / 4).str.replace('.', '')": "AttributeError",
}
RUN = """
import json, sys
import pandas as pd
from tables import allow_old_pandas, read_table
allow_old_pandas()
def value(code):
    try:
        return eval(code, {"df": read_table(sys.argv[1]), "pd": pd})
    except Exception as error:
        return type(error).__name__
print(json.dumps({code: value(code) for code in sys.argv[2:]}))
"""


@pytest.fixture(scope="module")
def values(tmp_path_factory):
    (path := tmp_path_factory.mktemp("habits") / "a.csv").write_text(TABLE)
    command = [sys.executable, "-B", "-c", RUN, path, *CASES]
    return json.loads(subprocess.run(command, cwd=bundled("sandbox") / "tools", capture_output=True, check=True).stdout)


@pytest.mark.parametrize(("code", "expected"), CASES.items())
def test_old_habits_work_and_real_mistakes_still_fail(values, code, expected):
    assert values[code] == expected
