"""Running into each of a sandbox's caps on purpose, with the caps set low."""

from offline_agent.errors import UserError
from offline_agent.folders import mountable_dir
from offline_agent.programs import last_line
from offline_agent.sandbox import Kind, Limit, SandboxSpec, open_sandbox
from offline_agent.sandbox.toolbox import toolbox_dir
from offline_agent.units import MIB

# Each goes a little past its cap and then ends by itself, so a cap that does not hold does no harm.
_TRIALS: dict[Limit, str] = {
    "time": "import time; time.sleep(5)",
    "memory": "import time; held = b'x' * (400 << 20); time.sleep(5)",
    "processes": "import subprocess; [each.wait() for each in [subprocess.Popen(['sleep', '5']) for _ in range(64)]]",
    "disk": "import pathlib; pathlib.Path('large').write_bytes(bytes(16 << 20))",
}
_TOOLS = "import docx, onnxruntime, openpyxl, pandas, PIL.Image, pypdf, pypdfium2, pytest"
_ROUTES = "print(*(line.split()[0] for line in open('/proc/net/route').readlines()[1:]))"


def try_caps(kind: Kind) -> str:
    spec = SandboxSpec(kind, memory=256 * MIB, processes=32, disk=4 * MIB)
    other = "use Docker" if kind == "bubblewrap" else "use --sandbox bubblewrap"
    # In the home folder, since that is what Docker must be able to share.
    with mountable_dir() as folder, open_sandbox(spec, folder) as sandbox:
        ran = sandbox.run(["python", "-c", f"{_TOOLS}; {_ROUTES}"], timeout=60)
        if ran.exit_code:
            cause = last_line(ran.stderr) or ran.limit
            raise UserError(f"Its Python tools do not load ({cause}): {_reinstall(kind)}, then run `setup` again.")
        if set(ran.stdout.split()) - {"lo"}:
            raise UserError(f"A command in it has a route to the network: {other}.")
        for cap, code in _TRIALS.items():
            if sandbox.run(["python", "-S", "-c", code], timeout=0.2 if cap == "time" else 30).limit != cap:
                raise UserError(f"Its {cap} cap did not stop a command: {other}.")
    return f"runs Python with no network, and holds its caps on {', '.join(_TRIALS)}"


def _reinstall(kind: Kind) -> str:
    if kind == "bubblewrap":
        return f"delete {toolbox_dir()}"
    from offline_agent.sandbox.image import image_tag

    return f"run `docker rmi {image_tag()}`"
