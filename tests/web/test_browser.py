"""The main jobs, in Chromium."""

import json
import subprocess
import sys
import tomllib

import openpyxl
from playwright.sync_api import expect

from offline_agent.commands import Python, WriteFile
from offline_agent.commands.ask import AskUser
from offline_agent.errors import UserError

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
    site.script(Python(code=edit))
    page.get_by_label("Goal", exact=True).fill("Make milk cost 5")
    page.reload()
    expect(page.get_by_label("Goal", exact=True)).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("td.edited del")).to_have_text("4")
    expect(page.locator("td.edited ins")).to_have_text("5")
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


def test_a_run_is_steered_from_a_second_tab_stopped_resumed_and_followed_up(site, page, folder):
    site.script(AskUser(question="Which year?"), A, answer=None)
    press(page, "Options")
    page.get_by_label("Ask me before each step").check()
    enter(page, "Goal", "work")
    expect(page.get_by_text("Which year?")).to_be_visible()
    second = page.context.new_page()
    second.goto(page.url)
    enter(second, "Your answer", "2031")
    second.close()
    expect(page.get_by_text("May it do this?")).to_be_visible()
    press(page, "Stop")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    site.script(answer="Wrote a.txt.")
    press(page, "Resume")
    press(page, "Allow")
    expect(page.locator(".answer")).to_have_count(1)
    site.script(B)
    enter(page, "Follow-up", "and another")
    page.get_by_label("Include a.txt").uncheck()
    press(page, "Apply 1 of 2")
    expect(page.get_by_text("1 of 2 are in your folder")).to_be_visible()
    assert [path.name for path in folder.iterdir()] == ["b.txt"]
    (folder / "a.txt").write_text("mine")
    page.get_by_label("Include every file").check()
    press(page, "Apply all")
    expect(page.get_by_role("alert")).to_contain_text("1 file was left alone")
    assert (folder / "a.txt").read_text() == "mine"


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
    enter(page, "A new parameter", "word")
    page.get_by_label("Default").fill("one")
    page.get_by_role("button", name="Shell").drag_to(page.locator(".sheet"), target_position={"x": 400, "y": 60})
    first, second = (page.get_by_role("group", name=f"Step {name}") for name in ("shell", "python"))
    expect(first).to_contain_text("This is empty")
    page.get_by_label("Script").fill('echo "$params_word"')
    press(page, "Python")
    expect(second).to_be_visible()
    page.get_by_label("Script").fill("open('out.txt', 'w').write(steps['shell'])")
    expect(second).to_contain_text("add that to its needs")
    first.locator(".port.out").drag_to(second)
    expect(page.locator(".block.failed")).to_have_count(0)
    first.click()
    expect(page.get_by_label("Script")).to_have_value('echo "$params_word"')
    page.reload()
    press(page, "Run")
    press(page.get_by_role("dialog"), "Run")
    expect(first.locator("footer")).to_have_text("one")
    expect(second).to_contain_text("Done")
    page.get_by_label("Name of the recipe").fill("echo")
    press(page, "Save")
    page.wait_for_url("**/canvas/echo")
    assert tomllib.loads((home / "recipes" / "echo.toml").read_text())["steps"]["python"]["needs"] == ["shell"]
    visit(page, "Recipes")
    press(page.get_by_role("article", name="echo"), "Run")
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
    monkeypatch.setattr(doctor, "examine", lambda _: [doctor.Finding("model", "failed", "It is missing", "set it up")])
    site.errand("ready")
    site.app.desk.errands.start("ready", site.app.desk.check_ready)
    page.get_by_role("link", name="Finish set-up").click()
    expect(page.get_by_text("To fix it: set it up")).to_be_visible()
    press(page, "Set up now")
    expect(page.get_by_text("The model and the sandbox are ready.")).to_be_visible()
    site.app.stop()
    expect(page.get_by_role("alert").first).to_contain_text("start it again")
