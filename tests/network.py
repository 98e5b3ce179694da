"""Watching a whole process tree for attempts to reach a network, at the level of system calls.

    python tests/network.py COMMAND [ARGUMENT ...]

runs the command, and fails if it does or if anything in its tree makes an attempt.
"""

import re
import subprocess
import sys
import tempfile

_ATTEMPT = re.compile(
    "|".join(
        [
            # Any connection or datagram, loopback included: name servers and proxies are often there.
            r"\b(connect|sendto|sendmsg|sendmmsg)\(.*sa_family=AF_(INET|INET6|PACKET)\b",
            # A name's look-up that a service would make for us: systemd's, or nscd's requests 4, 5 and 14.
            r"\bconnect\(.*systemd/resolve",
            r'\bsendto\(\d+, "\\2\\0\\0\\0\\(4|5|16)\\0\\0\\0',
            # The Docker engine is outside the tree, so what it is asked to do is watched instead.
            r'"(GET|POST) (/v[\d.]+)?/(images/create|images/search|distribution/|build)',
        ]
    )
)


def watched(argv, **options):
    """The finished process, and the calls in which it or a descendant made an attempt."""
    with tempfile.NamedTemporaryFile("r", errors="replace") as trace:
        strace = ["strace", "--follow-forks", "--seccomp-bpf", "--quiet=all", "--signal=none", "--string-limit=80"]
        calls = "--trace=connect,sendto,sendmsg,sendmmsg"
        done = subprocess.run([*strace, calls, "--output", trace.name, *argv], check=False, **options)
        return done, [line.strip() for line in trace if _ATTEMPT.search(line)]


if __name__ == "__main__":
    finished, attempts = watched(sys.argv[1:])
    sys.exit("\n".join(["It tried to reach a network:", *attempts]) if attempts else finished.returncode)
