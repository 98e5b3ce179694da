"""The one exception that reaches the user as a message rather than as a traceback."""


class UserError(Exception):
    """Wrong usage or missing set-up. The message is one sentence with the cause and the fix; exit code 2."""
