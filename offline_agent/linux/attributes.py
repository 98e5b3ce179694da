"""Extended attributes, which hold a file's ACL too. Python offers them only on Linux."""

import errno
import os
import sys

Attributes = dict[str, str]  # name -> the value in hex, so that they can be stored as JSON
_ACLS = ("system.posix_acl_access", "system.posix_acl_default")
_REFUSED = (errno.ENOTSUP, errno.EPERM, errno.EACCES, errno.ENODATA)


def read_attributes(descriptor: int) -> Attributes | None:
    """None where there may be some that we cannot see."""
    if sys.platform != "linux":
        return None
    try:
        return {name: os.getxattr(descriptor, name).hex() for name in os.listxattr(descriptor)}
    except OSError as error:
        return {} if error.errno == errno.ENOTSUP else None


def write_attributes(descriptor: int, attributes: Attributes) -> None:
    """Give a new file those that it can take, and no ACL but theirs, though its folder may have handed one down."""
    if sys.platform != "linux":
        return
    # The ACL comes last, as it may take away the right to set the others.
    for name in (*attributes.keys() - _ACLS, *_ACLS):
        try:
            if name in attributes:
                os.setxattr(descriptor, name, bytes.fromhex(attributes[name]))
            else:
                os.removexattr(descriptor, name)
        except OSError as error:
            if error.errno not in _REFUSED:
                raise


def can_be_copied(name: str) -> bool:
    """Whether a file's owner can give this attribute to a file with other content."""
    return name.startswith("user.") or name in (*_ACLS, "security.selinux")
