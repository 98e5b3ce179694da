from offline_agent.agent.edits.copying import is_whole_script, with_layout, with_old_imports, without_extras
from offline_agent.agent.edits.splice import spliced, with_imports, without_bodies

OLD = '''"""Shapes."""

LIMIT = 3


def area(r):  # keep me
    return r * r


class Box:
    def size(self):
        return 1


print(area(2))
'''


def test_a_function_replaces_its_namesake_and_brings_its_import():
    new = spliced(OLD, "import math, os\ndef area(r):\n    return math.pi * r * r\nprint('demo')\n")
    assert new == OLD.replace(
        "def area(r):  # keep me\n    return r * r", "def area(r):\n    return math.pi * r * r"
    ).replace('"""\n\n', '"""\n\nimport math, os\n\n', 1)


def test_a_function_that_was_only_copied_keeps_its_comments():
    assert spliced(OLD, "def area(r):\n    return (r * r)\n") == OLD


def test_a_method_goes_back_into_its_class_and_a_new_function_before_the_code_that_runs():
    new = spliced(OLD, "def size(self):\n    return 2\n\ndef double(x):\n    return 2 * x\n")
    assert "    def size(self):\n        return 2\n\n\ndef double(x):\n    return 2 * x\n\n\nprint(" in new


def test_delivered_code_gets_a_forgotten_import_but_never_one_of_the_sandboxs_tools():
    assert with_imports("x = re.escape(read_table('a'))\n") == "import re\n\n\nx = re.escape(read_table('a'))\n"


def test_dropped_comments_and_blank_lines_come_back():
    old = "# ports\nweb = 80\n\n; db\nname = x\nport = 1\n"
    assert with_layout(old, "web = 80\nname = x\nport = 2\n") == old.replace("= 1", "= 2")


def test_a_changed_line_keeps_its_own_comment_and_gets_no_other():
    old, new = "a: 1  # per queue\nb: 2\nc: 'x'\n", "a: 5  # was 1\nb: 3 # new\nc: 'x # y'\n"
    assert with_layout(old, new) == "a: 5  # per queue\nb: 3\nc: 'x # y'\n"


def test_dropped_imports_come_back_only_if_they_are_needed():
    assert with_old_imports("import time, os\n", "x = time.time()\n") == "import time\n\n\nx = time.time()\n"


def test_a_hidden_function_keeps_its_signature_and_docstring():
    source = 'class A:\n    def f(self):\n        """Doc."""\n        return 1\n\n\ndef f():\n    return 2\n'
    assert without_bodies(source, ["A.f"]) == source.replace("return 1", "...")


def test_a_rewritten_module_loses_its_show_of_assertions_and_its_copy_of_an_import():
    old = "from a import f\nassert f\nx = f()\n"
    new = "from a import f\ndef f(n):\n    return n\nassert f\nx = f(1)\n# Callers\nassert f(1) == 1\n"
    assert without_extras(old, new) == "from a import f\nassert f\nx = f(1)\n"


def test_a_reply_is_the_whole_script_only_if_it_runs_the_same_and_leaves_no_name_out():
    old, function = "size = 3\nprint(size)\n", "def load():\n    return 4\n"
    assert is_whole_script(old, function + "size = load()\nprint(size)\n")
    assert is_whole_script(old, "try:\n    size = int(input())\nexcept ValueError:\n    size = 3\nprint(size)\n")
    assert not is_whole_script(old, function + "size = load()\nprint('demo', size)\n")
    assert not is_whole_script(old, function + "print(size)\n")
    assert not is_whole_script('"""Doc."""\nprint(1)\n', '"""Doc."""\nprint(2)\n')
