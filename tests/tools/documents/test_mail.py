from datetime import datetime
from email.message import EmailMessage
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


@pytest.fixture
def mail(tool):
    return tool("mail")


def message(subject="Rechnung für März", body="Grüße", files=()):
    made = EmailMessage()
    made["From"], made["To"] = "Jörg Weiß <jw@example.org>", "office@example.org"
    made["Date"], made["Subject"] = "Mon, 03 Feb 2025 09:30:00 +0100", subject
    made.set_content(body)
    for name, data in files:
        made.add_attachment(data, "application", "octet-stream", filename=name)
    return made


def test_a_message_has_its_headers_body_and_attachments(mail, documents):
    Path("a.eml").write_bytes(message(files=[("März.pdf", b"%PDF")]).as_bytes().replace(b"\n", b"\r\n"))
    (read,) = mail.messages("a.eml")
    assert (read.sender, read.subject, read.body) == ("Jörg Weiß <jw@example.org>", "Rechnung für März", "Grüße")
    assert (read.date, read["subject"], read["TO"]) == (datetime(2025, 2, 3, 9, 30), read.subject, read.to)
    assert read.attachments == [mail.Attachment("März.pdf", b"%PDF")]
    assert documents.read("a.eml").text.splitlines() == [
        *["From: Jörg Weiß <jw@example.org>", "To: office@example.org", "Date: Mon, 03 Feb 2025 09:30:00 +0100"],
        *["Subject: Rechnung für März", "Attachments: März.pdf", "Grüße"],
    ]


def test_an_html_body_is_read_once_and_its_logo_is_no_attachment(mail):
    made = message(body="See the HTML")
    made.add_alternative("<table><tr><td>Total<td>€ 45</table><img src=cid:logo>", "html")
    made.get_payload()[1].add_related(b"PNG", "image", "png", cid="<logo>", filename="logo.png", disposition="inline")
    made.add_attachment("a,b\n", filename="list.txt")
    made.add_attachment(message("Earlier"))
    Path("a.eml").write_bytes(made.as_bytes())
    (read,) = mail.messages("a.eml")
    assert (read.body, [one.name for one in read.attachments]) == ("Total | € 45", ["list.txt", "attachment.eml"])
    mail.save_attachments(read, "out")
    assert mail.messages("out")[0].subject == "Earlier"


def test_mail_that_breaks_the_rules_is_still_read(mail):
    head = 'From: Café <a@b, "\nDate: soon\nContent-Type: text/plain; charset=iso-8859-1\n\n'
    Path("a.eml").write_bytes(head.encode() + "€ 5 “net”".encode("cp1252"))
    (read,) = mail.messages("a.eml")
    assert (read.sender, read.date, read.body) == ('Café <a@b, "', None, "€ 5 “net”")


def test_an_mbox_is_cut_only_where_a_message_starts(mail, documents):
    bodies = ["Hello\n\nFrom now on we close at five.", ">From the desk"]
    start = b"From jw@example.org Mon Feb  3 09:30:00 2025\n"
    Path("in.mbox").write_bytes(b"".join(start + message(body=body).as_bytes() + b"\n" for body in bodies))
    assert [one.body for one in mail.messages("*.mbox")] == [bodies[0], "From the desk"]
    assert [page.label for page in documents.read("in.mbox").pages] == ["message 1", "message 2"]


def test_attachments_overwrite_nothing_and_a_bad_file_stops_no_other(mail, capsys):
    Path("out").mkdir()
    Path("out/report.pdf").write_bytes(b"mine")
    Path("0.eml").write_text("not mail")
    Path("a.eml").write_bytes(message(files=[("Report.pdf", b"1"), ("photo.jpg", b"2")]).as_bytes())
    Path("b.EML").write_bytes(message(files=[("report.pdf", b"3"), ("report.pdf", b"1")]).as_bytes())
    for _ in range(2):
        assert mail.save_attachments(".", "out", ".pdf") == [Path("out/Report_2.pdf"), Path("out/report_3.pdf")]
    saved = {path.name: path.read_bytes() for path in Path("out").iterdir()}
    assert saved == {"report.pdf": b"mine", "Report_2.pdf": b"1", "report_3.pdf": b"3"}
    assert capsys.readouterr().out.startswith("0.eml is not mail")


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["..", "/", "\\", ".", "a", "é" * 150, "\0", "\n", " ", "-", ":", "NUL", ".pdf"])))
def test_any_name_is_saved_as_a_visible_file_in_the_folder(mail, pieces):
    attachment = mail.Attachment("".join(pieces), repr(pieces).encode())
    (path,) = mail.save_attachments(mail.MailMessage("", "", "", "", None, "", [attachment], {}, Path()), "out")
    assert path.resolve().parent == Path("out").resolve() and path.read_bytes() == attachment.data
    assert path.name.isprintable() and path.name[0] not in ".-"
