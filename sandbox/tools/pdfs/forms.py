"""The fields of a PDF form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.constants import FieldDictionaryAttributes
from pypdf.constants import UserAccessPermissions as Permission
from pypdf.generic import ArrayObject, NameObject, TextStringObject
from writing.files import (
    Pathlike,
    WritingError,
    counted,
    match_name,
    not_carried,
    quoted,
    require_suffix,
    same_file,
    save,
)

from .appearance import draw_text
from .opening import OpenPdf, bytes_of

_Flag = FieldDictionaryAttributes.FfBits
_ANSWERS = dict.fromkeys(("yes", "true", "on", "x", "1", "checked"), "yes")
_ANSWERS |= dict.fromkeys(("no", "false", "off", "", "0", "unchecked"), "no")


@dataclass(frozen=True)
class FormField:
    name: str
    label: str
    """Its tooltip, which often says more than the name."""
    kind: Literal["text", "checkbox", "choice"]
    value: str
    options: list[str]
    """What a checkbox or a choice can be set to."""


@dataclass(frozen=True)
class _Control:
    field: FormField
    entry: Any
    widgets: list[Any]
    stored: dict[str, str]
    """For each option, what the file stores."""


def fields(path: Pathlike) -> list[FormField]:
    """The fields that can be filled in, in the order of the pages. A PDF that is no form has none."""
    source = OpenPdf(path, Permission.all())
    with source.reading():
        return [control.field for control in _controls(source.reader).values()]


def fill(path: Pathlike, values: Mapping[str, object], target: Pathlike | None = None) -> None:
    """Set fields by their names or labels, in place or in a copy at `target`. A checkbox takes "yes" or "no"."""
    if target is not None:
        require_suffix(target, ".pdf")
    source = OpenPdf(path, Permission.FILL_FORM_FIELDS, in_place=target is None or same_file(path, target))
    with source.reading():
        writer = PdfWriter(clone_from=source.reader)
        if not (controls := _controls(writer)):
            raise WritingError(f"{path} has no form fields that can be filled in here: fill it in with a PDF viewer.")
        for name, value in values.items():
            _set(writer, _named(name, controls, path), "" if value is None else str(value))
        # Acrobat would show this second copy of the form, which still has the old values, and check the signature
        # by which the form's author allowed saving.
        form: Any = writer.root_object["/AcroForm"]
        form.pop("/XFA", None)
        writer.root_object.pop("/Perms", None)
        data = bytes_of(writer)
    save(target or path, data)
    print(
        f"Filled in {len(values)} of {counted(len(controls), 'field')} of {path}{f' in {target}' * bool(target)}."
        + not_carried(source.losses())
    )


def _controls(document: PdfReader | PdfWriter) -> dict[str, _Control]:
    owners: dict[str, tuple[Any, list[Any]]] = {}
    for page in document.pages if "/AcroForm" in document.root_object else ():
        for widget in (entry.get_object() for entry in page.annotations or ()):
            if isinstance(widget, dict) and widget.get("/Subtype") == "/Widget":
                named = [entry for entry in _ancestry(widget) if "/T" in entry]
                name = ".".join(entry["/T"] for entry in reversed(named))
                if named:
                    owners.setdefault(name, (named[0], []))[1].append(widget)
    return {name: control for name, owner in owners.items() if (control := _control(name, *owner))}


def _ancestry(entry: Any) -> list[Any]:
    return [entry, *(_ancestry(entry["/Parent"]) if "/Parent" in entry else ())]


def _inherited(entry: Any, key: str, default: Any) -> Any:
    return next((each[key] for each in _ancestry(entry) if key in each), default)


def _control(name: str, entry: Any, widgets: list[Any]) -> _Control | None:
    kind, flags, value = _inherited(entry, "/FT", ""), _inherited(entry, "/Ff", 0), _inherited(entry, "/V", "")
    if kind not in ("/Tx", "/Ch", "/Btn") or flags & (_Flag.ReadOnly | _Flag.Pushbutton):
        return None
    label, options = str(_inherited(entry, "/TU", "")), [each.get_object() for each in _inherited(entry, "/Opt", [])]
    if kind == "/Tx":
        return _Control(FormField(name, label, "text", value if isinstance(value, str) else "", []), entry, widgets, {})
    if kind == "/Ch":
        pairs = [option if isinstance(option, list) else [option, option] for option in options]
        stored = {str(shown): str(kept) for kept, shown in pairs}
    else:
        states = list(dict.fromkeys(state for widget in widgets for state in _states(widget) if state != "/Off"))
        shown = options if len(options) == len(states) else [state[1:] for state in states]
        is_checkbox = len(states) < 2 and not flags & _Flag.Radio
        stored = {"yes": [*states, "/Yes"][0], "no": "/Off"} if is_checkbox else dict(zip(shown, states, strict=True))
    now = next((option for option, kept in stored.items() if kept == value), value if kind == "/Ch" else "")
    if kind == "/Btn" and list(stored) == ["yes", "no"] and stored["no"] == "/Off":
        return _Control(FormField(name, label, "checkbox", now or "no", list(stored)), entry, widgets, stored)
    return _Control(FormField(name, label, "choice", str(now), list(map(str, stored))), entry, widgets, stored)


def _states(widget: Any) -> list[str]:
    return list(widget["/AP"]["/N"]) if "/AP" in widget and "/N" in widget["/AP"] else []


def _named(wanted: str, controls: dict[str, _Control], path: Pathlike) -> _Control:
    if name := match_name(wanted, controls):
        return controls[name]
    labels = [control.field.label for control in controls.values()]
    if label := match_name(wanted, filter(None, labels)):
        return list(controls.values())[labels.index(label)]
    raise WritingError(f"{path} has no one field {quoted(wanted)}: choose from {', '.join(list(controls)[:40])}.")


def _set(writer: PdfWriter, control: _Control, value: str) -> None:
    field, entry = control.field, control.entry
    if field.kind == "checkbox":
        value = _ANSWERS.get(value.strip().lower(), value)
    option = match_name(value, field.options)
    if option is None and field.options and value and not _inherited(entry, "/Ff", 0) & _Flag.Edit:
        raise WritingError(f"The field {field.name!r} cannot be {quoted(value)}: give one of {field.options}.")
    if len(value) > (most := _inherited(entry, "/MaxLen", 0) or len(value)):
        raise WritingError(
            f"The field {field.name!r} holds {most} characters, too few for {quoted(value)}: shorten it."
        )
    if _inherited(entry, "/FT", "") == "/Btn":
        entry[NameObject("/V")] = state = NameObject(control.stored.get(option or "", "/Off"))
        for widget in control.widgets:
            widget[NameObject("/AS")] = state if state in (_states(widget) or [state]) else NameObject("/Off")
        return
    entry[NameObject("/FT")] = _inherited(entry, "/FT", "")  # pypdf does not look for it further up.
    for widget in control.widgets:
        widget.pop("/AP", None)  # Empty fields may share one picture, which pypdf would draw over.
    # On a real page, pypdf would also fill other fields whose names end in this one.
    only_these = PageObject()
    only_these[NameObject("/Annots")] = ArrayObject(control.widgets)
    writer.update_page_form_field_values(only_these, {entry["/T"]: option or value}, auto_regenerate=None)
    if option is None and value.encode("cp1252", "replace").decode("cp1252") != value:
        for widget in control.widgets:
            draw_text(writer, widget, value)
    entry[NameObject("/V")] = TextStringObject(control.stored.get(option or "", value))
