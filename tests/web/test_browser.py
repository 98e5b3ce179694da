"""The main jobs, in Chromium."""

import json
import subprocess
import sys
import threading
import tomllib

import openpyxl
from playwright.sync_api import expect

from offline_agent.commands import GiveUp, Python, WriteFile
from offline_agent.commands.ask import AskUser
from offline_agent.errors import UserError
from tests.scripted import Body, ScriptedModel, read_as
from tests.web.site import eventually

A, B = WriteFile(path="a.txt", content="a\n"), WriteFile(path="b.txt", content="b\n")


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def visit(page, screen):
    page.get_by_role("navigation").get_by_role("link", name=screen).click()


def test_a_workbook_is_edited_reviewed_applied_and_undone(site, page, folder):
    book = openpyxl.Workbook()
    for row in [("item", "price"), ("tea", 3), ("milk", 4)]:
        book.active.append(row)
    book.save(folder / "prices.xlsx")
    original = (folder / "prices.xlsx").read_bytes()
    edit = "import openpyxl\nb = openpyxl.load_workbook('prices.xlsx')\nb.active['B3'] = 5\nb.save('prices.xlsx')"
    site.script(Python(code=f"{edit}\nprint(1)"), answer="Changed 1 cell in prices.xlsx.")
    page.get_by_label("Goal", exact=True).fill("Make milk cost 5")
    page.reload()
    expect(page.get_by_label("Goal", exact=True)).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("td.edited del")).to_have_text("4")
    expect(page.locator("td.edited ins")).to_have_text("5")
    expect(page.get_by_text("Changed 1 cell in prices.xlsx.")).to_have_count(1)
    assert (folder / "prices.xlsx").read_bytes() == original and "token" not in page.url
    press(page, "Apply")
    expect(page.get_by_text("All of this is in your folder")).to_be_visible()
    assert openpyxl.load_workbook(folder / "prices.xlsx").active["B3"].value == 5
    visit(page, "History")
    with page.expect_download() as report:
        press(page, "Save the report")
    assert "Make milk cost 5" in report.value.path().read_text()
    press(page, "Undo")
    expect(page.locator(".run-line")).to_contain_text("Undone")
    assert (folder / "prices.xlsx").read_bytes() == original


def test_each_change_in_a_wide_and_long_sheet_is_brought_into_view(site, page, folder):
    rows = [["id", *(f"column {n}" for n in range(30))], *([f"r{n}", *["same"] * 30] for n in range(400))]
    (folder / "t.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    edit = "lines = open('t.csv').readlines()\nfor n in (160, 350): lines[n] = f'{lines[n][:-5]}new {n}\\n'"
    run = site.run(Python(code=f"{edit}\nopen('t.csv', 'w').writelines(lines)"))
    page.goto(f"{site.origin}/#/run/{run}")
    press(page, "Whole sheet")
    expect(page.locator("td.edited ins")).to_have_text("new 160")
    for expected in ("new 160", "new 350", "new 160"):
        press(page, "Next change")
        expect(page.locator("td[aria-current] ins")).to_have_text(expected)
        expect(page.locator("td[aria-current]")).to_be_in_viewport()
    expect(page.get_by_role("cell", name="r159", exact=True)).to_be_in_viewport()


def test_a_first_result_is_taken_while_another_attempt_runs(site, page, folder):
    (folder / "sales.csv").write_text("shop,amount\nNorth,30\nSouth,12\n")
    taken, later = threading.Event(), []
    site.model.profile = ScriptedModel(loop="guided").profile
    first = read_as(reads=["sales.csv"], answer="number"), Body("SELECT SUM(amount) FROM sales")
    site.script(*first, lambda _: taken.wait(60) and Body("1 / 0"), later.append, answer=None)
    enter(page, "Goal", "Total amount?")
    expect(page.locator(".stack > .answer-text")).to_have_text("42")
    with page.expect_response("**/take"):
        press(page, "Take it as it is")
    taken.set()
    expect(page.locator(".answer")).to_contain_text("42")
    assert not later


def test_a_run_is_steered_from_a_second_tab_stopped_resumed_and_followed_up(site, page, folder):
    site.script(AskUser(question="Which year?"), A, answer=None)
    press(page, "Options")
    page.get_by_label("Goal", exact=True).fill("work")
    page.get_by_label("Ask me before each step").check()
    page.reload()
    press(page, "Start")
    expect(page.get_by_label("Your answer")).to_be_focused()
    second = page.context.new_page()
    second.goto(page.url)
    enter(second, "Your answer", "2031")
    second.close()
    expect(page.get_by_text("May it do this?")).to_be_visible()
    press(page, "Stop")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    site.script(answer="Wrote a.txt.")
    press(page, "Resume")
    expect(page.get_by_role("group", name="Allow or refuse")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_have_count(1)
    site.script(B)
    enter(page, "Follow-up", "and another")
    page.get_by_label("Include a.txt").uncheck()
    page.reload()
    press(page, "Apply 1 of 2")
    expect(page.get_by_text("1 of 2 is in your folder")).to_be_visible()
    expect(page.locator(".run-top")).to_contain_text("Partly applied")
    expect(page.get_by_role("button", name="Apply", exact=True)).to_be_disabled()
    assert [path.name for path in folder.iterdir()] == ["b.txt"]
    (folder / "a.txt").write_text("mine")
    page.get_by_label("Include every file").check()
    press(page, "Apply 1 of 2")
    expect(page.get_by_role("alert")).to_contain_text("1 file was left alone")
    assert (folder / "a.txt").read_text() == "mine"


def test_a_correction_has_the_goal_read_again(site, page):
    corrected = threading.Event()
    # The second reply is the one that the correction breaks off.
    site.script(lambda _: corrected.wait(60) and A, A, read_as(task="Write b.txt."), B)
    enter(page, "Goal", "Write a file")
    expect(page.locator(".understood")).to_contain_text("Write a file")
    eventually(lambda: site.model.requests)
    press(page, "Correct it")
    enter(page, "What you meant", "I meant b.txt")
    expect(page.get_by_text("Taking in your correction")).to_be_visible()
    corrected.set()
    expect(page.locator(".understood").last).to_contain_text("Write b.txt.")
    expect(page.locator(".review")).to_contain_text("b.txt")


def test_a_run_that_is_not_done_says_what_to_do_next_and_nothing_seems_at_work_without_a_server(site, page):
    site.script(GiveUp(reason="There is no such list."), answer=None)
    enter(page, "Goal", "work")
    expect(page.get_by_role("alert")).to_contain_text("Say it another way")
    site.script(AskUser(question="Which list?"), answer=None)
    enter(page, "Follow-up", "the other list")
    expect(page.get_by_text("Which list?")).to_be_visible()
    page.context.set_offline(True)
    expect(page.get_by_role("region", name="Progress")).to_be_hidden()
    page.context.set_offline(False)
    expect(page.get_by_text("Which list?")).to_be_visible()


def test_a_run_from_the_command_line_shows_up_and_its_markup_stays_text(page, folder, tmp_path, any_sandbox):
    markup = "<img src=x onerror=alert(1)>"
    names = [f"{markup}.html", "drawing.svg"]
    steps = [WriteFile(path=name, content=f"<svg><text>{name[-3:]}</text></svg>\n").record() for name in names]
    steps.append({"command": "finish", "args": {"answer": f"{markup}\u202e"}})
    (tmp_path / "steps.jsonl").write_text("".join(json.dumps(step) + "\n" for step in steps))
    replay = ["replay", tmp_path / "steps.jsonl", "-w", folder, "--sandbox", any_sandbox]
    subprocess.run([sys.executable, "-m", "offline_agent", *replay], check=True, capture_output=True)
    page.get_by_role("link", name="A replay").click()
    expect(page.locator(".answer-text")).to_have_text(f"{markup}\\u202e")
    expect(page.locator(".lines")).to_contain_text("<svg><text>tml</text></svg>")
    page.get_by_role("button", name="drawing.svg").click()
    expect(page.locator(".lines")).to_contain_text("<svg><text>svg</text></svg>")
    assert page.locator("main img, main text").count() == 0
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_recipe_is_drawn_wired_run_saved_and_run_from_its_form(page, folder, home):
    visit(page, "Recipes")
    page.get_by_role("link", name="New recipe").click()
    enter(page, "A new parameter", "Word")
    page.get_by_label("Default").fill("one")
    page.get_by_role("button", name="Shell").drag_to(page.locator(".sheet"), target_position={"x": 400, "y": 60})
    first, second = (page.get_by_role("group", name=f"Step {name}") for name in ("shell", "python"))
    expect(first).to_contain_text("This is empty")
    page.get_by_label("Script").fill('echo "$params_word"')
    press(page, "Python")
    expect(second).to_be_visible()
    expect(page.get_by_label("Script")).to_be_focused()
    page.get_by_label("Script").fill("open('out.txt', 'w').write(steps['shell'])")
    expect(second).to_contain_text("add that to its needs")
    first.locator(".port.out").drag_to(second)
    expect(page.locator(".block.failed")).to_have_count(0)
    first.click()
    expect(page.get_by_label("Script")).to_have_value('echo "$params_word"')
    page.get_by_label("Name of the recipe").fill("echo it")
    page.reload()
    press(page, "Run")
    press(page.get_by_role("dialog"), "Run")
    expect(first.locator("footer")).to_have_text("one")
    expect(second).to_contain_text("Done")
    press(page, "Save")
    page.wait_for_url("**/canvas/echo-it")
    assert tomllib.loads((home / "recipes" / "echo-it.toml").read_text())["steps"]["python"]["needs"] == ["shell"]
    visit(page, "Recipes")
    press(page.get_by_role("article", name="echo-it"), "Run")
    enter(page, "Word", "two")
    press(page, "Apply")
    expect(page.get_by_text("All of this is in your folder")).to_be_visible()
    assert (folder / "out.txt").read_text() == "two"


def test_a_folder_is_chosen_and_its_memory_filled_searched_and_forgotten(page, tmp_path):
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab" / "manual.md").write_text("The centrifuge must be balanced before each spin.\n")
    page.locator(".folder-switch").click()
    expect(page.get_by_label("Path of the folder")).to_have_value(str(tmp_path / "folder"))
    press(page, "Up one folder")
    press(page, "lab")
    expect(page.get_by_label("Path of the folder")).to_have_value(str(tmp_path / "lab"))
    press(page, "Use this folder")
    page.get_by_role("group", name="Examples").get_by_text("manual.md").click()
    expect(page.get_by_label("Goal", exact=True)).to_have_value("Sum up manual.md in five bullet points")
    visit(page, "Memory")
    enter(page, "A new fact", "Samples are kept in freezer B")
    facts = page.get_by_role("region", name="Facts")
    expect(facts).to_contain_text("freezer B")
    press(page, "Index a folder")
    expect(page.get_by_label("Path of the folder")).to_have_value(str(tmp_path / "lab"))
    press(page, "Use this folder")
    expect(page.get_by_role("region", name="Documents")).to_contain_text("1 passage")
    enter(page, "Search the memory", "Must the centrifuge be balanced before a spin?")
    expect(page.get_by_text("balanced before each spin")).to_be_visible()
    press(facts, "Forget")
    expect(facts).to_contain_text("No facts yet")


def test_the_first_start_leads_through_set_up_and_a_stopped_server_is_told(site, page, monkeypatch):
    from offline_agent import catalog, doctor

    def missing(_):
        raise UserError("The model is not on this machine: run `offline-agent setup`.")

    def pull(name, progress):
        monkeypatch.setattr(catalog, "resolve", resolve)
        return resolve(name)

    resolve = catalog.resolve
    monkeypatch.setattr(catalog, "resolve", missing)
    monkeypatch.setattr(catalog, "pull", pull)
    monkeypatch.setattr("offline_agent.agent.preparing.prepare", lambda *_: None)  # it times a real model
    findings = [
        doctor.Finding("disk", "failed", "It is full", "free some"),
        doctor.Finding("docker", "failed", "No engine answers", "start one"),
        doctor.Finding("bubblewrap", "failed", "Its tools are missing", "run `offline-agent setup`."),
    ]
    monkeypatch.setattr(doctor, "examine", lambda _: findings)
    site.errand("ready")
    expect(page.get_by_label("Goal", exact=True)).to_be_visible()  # a page still loading would open on Set-up
    site.app.desk.errands.start("ready", site.app.desk.check_ready)
    expect(page.get_by_role("link", name="Finish set-up")).to_be_visible()
    with monkeypatch.context() as patched:
        patched.setattr("offline_agent.engine.slot.load_model", lambda *_: missing(None))
        enter(page, "Goal", "work")
        page.get_by_role("alert").get_by_role("link", name="Set-up").click()
    expect(page.locator(".line .badge")).to_contain_text(["Needs a fix", "Not needed", "Set-up does this"])
    expect(page.locator(".fix")).to_have_text("To fix it: free some")
    expect(page.locator("main")).not_to_contain_text("offline-agent setup")
    press(page, "Set up now")
    expect(page.get_by_text("The model and the sandbox are ready.")).to_be_visible()
    expect(page.get_by_text("Set-up does this")).to_have_count(0)
    site.app.stop()
    expect(page.get_by_role("alert").first).to_contain_text("start it again")
