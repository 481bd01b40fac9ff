"""The one kind of failure that is shown to the user as a plain message."""


class UserError(Exception):
    """Something the user can put right. The message names the cause and the fix."""
