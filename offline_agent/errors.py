"""The exceptions that reach the user as a message rather than as a traceback."""


class UserError(Exception):
    """Wrong usage or missing set-up. The message is one sentence with the cause and the fix; exit code 2."""


class NewerReleaseError(UserError):
    """Something stored is in a format that only a later release reads. It is not damaged."""
