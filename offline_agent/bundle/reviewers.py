"""What a site's reviewers read: a CycloneDX bill of materials, and the licences."""

import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from offline_agent.bundle.contents import Component
from offline_agent.bundle.target import Target


def bill_of_materials(components: Sequence[Component], sums: Mapping[str, str], target: Target) -> str:
    """CycloneDX 1.6. The first component is the product itself."""
    product, *others = (_entry(component, sums) for component in components)
    document = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "serialNumber": uuid.uuid4().urn,
        "version": 1,
        "metadata": {
            "timestamp": datetime.now(UTC).isoformat(timespec="seconds"),
            "component": product | {"type": "application"},
            "properties": [{"name": "offline-agent:target", "value": str(target)}],
        },
        "components": others,
        "dependencies": [
            {"ref": component.purl, "dependsOn": sorted(set(component.needs))}
            for component in components
            if component.kind == "library"
        ],
    }
    return json.dumps(document, indent=1) + "\n"


def licence_files(components: Sequence[Component]) -> Iterator[tuple[str, bytes]]:
    """A file for each component that brings a licence's text, and an index of them all."""
    index = []
    # Models come without their licence's text. `packaging` has the plain one, with nobody's name in it.
    apache = [text for each in components for name, text in each.notices.items() if name.endswith("/LICENSE.APACHE")]
    if apache:
        yield "Apache-2.0.txt", apache[0]
    for component in components:
        notices = dict(component.notices)
        for part in component.parts:
            notices |= part.notices
        if notices:
            texts = (f"===== {name} =====\n\n".encode() + text for name, text in notices.items())
            yield f"{component.label}.txt", b"\n\n".join(texts)
            text = f"{component.label}.txt"
        else:
            text = "Apache-2.0.txt" if apache and component.licence.startswith("Apache") else "it ships no text"
        index.append(f"{component.label:48} {component.licence or 'not named'} ({text})\n")
    yield "INDEX.txt", "".join(index).encode()


def _entry(component: Component, sums: Mapping[str, str]) -> dict[str, Any]:
    files = [{"type": "file", "name": name, "hashes": _hashes(sums[name])} for name in component.files]
    single = len(files) == 1
    licence = {"expression": component.licence} if component.is_spdx else {"license": {"name": component.licence}}
    entry = {
        "type": component.kind,
        "bom-ref": component.purl or component.label,
        "name": component.name,
        "version": component.version,
        "purl": component.purl,
        "licenses": component.licence and [licence],
        "hashes": single and files[0]["hashes"],
        "properties": single and [{"name": "offline-agent:file", "value": files[0]["name"]}],
        "components": [*(() if single else files), *(_entry(part, sums) for part in component.parts)],
    }
    return {key: value for key, value in entry.items() if value}


def _hashes(sha256: str) -> list[dict[str, str]]:
    return [{"alg": "SHA-256", "content": sha256}]
