# Writes a minimal Debian system to stdout as a tar, for sites that have a mirror but no image registry.
#
#     sh bootstrap.sh SUITE PACKAGE,PACKAGE,... [MIRROR]        (as root)
set -eu
PATH=$PATH:/usr/sbin:/sbin
# Not /tmp, which is often mounted nodev or noexec.
root=$(mktemp -d /var/tmp/offline-agent-debian.XXXXXX)
trap 'rm -rf --one-file-system "$root"' EXIT
trap 'exit 130' INT TERM
chmod 755 "$root"

debootstrap --variant=minbase --force-check-gpg --include="$2" "$1" "$root" ${3:+"$3"} >&2
tar -C "$root" -c --one-file-system \
    --exclude='./dev/*' --exclude='./var/cache/apt/*' --exclude='./var/lib/apt/lists/*' \
    --exclude='./usr/share/man/*' --exclude='./usr/share/info/*' --exclude='./usr/share/locale/*' .
