"""`offline-agent doctor`."""

import dataclasses

import typer

from offline_agent.cli import options, terminal

_STYLES = {"ok": "green", "warning": "yellow", "failed": "red"}


def doctor(
    model: options.ModelName = None,
    as_json: options.AsJson = False,
) -> None:
    """Try each part for real, and say how to mend what fails. Exits 2 when no run could start."""
    terminal.say("Trying each part")
    from offline_agent.doctor import examine

    findings = []
    for finding in examine(model or options.configured("model")):
        findings.append(finding)
        if not as_json:
            status = terminal.plain(f"{finding.status:9}", _STYLES[finding.status])
            terminal.out.print(status + terminal.plain(f"{finding.part:12}{finding.detail}", "default"))
            if finding.fix:
                terminal.out.print(terminal.plain(f"{'':21}Fix: {finding.fix}"))
    ready = all(finding.status != "failed" for finding in findings)
    if as_json:
        terminal.print_json({"ready": ready, "findings": [dataclasses.asdict(finding) for finding in findings]})
    if not ready:
        raise typer.Exit(2)
